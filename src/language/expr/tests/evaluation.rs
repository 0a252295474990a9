use super::*;

#[test]
fn every_example_in_the_manual_has_the_value_shown_and_every_function_has_an_example() {
    let manual = include_str!("../../../../docs/reference/expressions.md");
    let mut examples = String::new();
    for table in manual.split("| example | value | notes |\n").skip(1) {
        for row in table.lines().skip(1).take_while(|line| line.starts_with('|')) {
            let cells: Vec<_> = row.split('`').collect();
            assert_eq!(World::new().eval(cells[1]).unwrap().to_json().to_string(), cells[3]);
            examples += cells[1];
        }
    }
    for name in Builtin::ALL.iter().map(|b| b.name()).chain(Macro::ALL.iter().map(|m| m.name())) {
        assert!(examples.contains(&format!("{name}(")), "`{name}` has no example");
    }
}

#[test]
fn expressions_have_their_values() {
    for (source, value) in [
        ("1 + 2 * 3 - -4 % 3", json!(8)),
        ("[-7 / 2, -7 % 2, 0x10, -9223372036854775808]", json!([-3, -1, 16, i64::MIN])),
        ("[ratio / 2.0, .5, 1e-1, -ratio, [ratio, 0.5].sum()]", json!([1.5, 0.5, 0.1, -3, 3.5])),
        ("n < 3.5 && ratio == 3 && 'a' < 'b' // why\n", json!(true)),
        (r#"'\x41\101\u00e9\'' + r'\n' + """a"b""""#, json!("AAé'\\na\"b")),
        ("9223372036854775807 < 9223372036854775808.0", json!(true)),
        ("[].map(x, x.trim())", json!([])),
        ("false ? 1 : true ? 2 : 3", json!(2)),
        ("items.map(i, i.line)", json!([null, 7])),
        ("items.map(i, has(i.line))", json!([false, true])),
        ("items.map(i, weigh(i.level).weight)", json!([4, 7])),
        ("items.map(n, items.map(n, n.title)).flatten()", json!(["a", "b", "a", "b"])),
        ("items[0] == {title: 'a', level: 'note', line: null}", json!(true)),
        ("size([items[0], {title: 'a', level: 'note', line: null}].distinct())", json!(1)),
        ("counts.map(k, k + string(counts[k]))", json!(["a1", "b2"])),
        ("['a' in counts, has(counts.z), level in ['note']]", json!([true, false, true])),
        ("size(yes ? {} : counts)", json!(0)),
        ("{note: 1, required: 2, blocker: 3}[level]", json!(1)),
        ("none.or(some).value().id + none.orValue({id: 1}).id", json!(6)),
        ("[empty.first(), empty.last()]", json!([null, null])),
        ("'aé'.split('') + ''.split(',') + ''.lines()", json!(["a", "é", ""])),
        (
            "['é'.tail(9), 'é'.tail(0), 'éa'.substring(1), 'é'.substring(1)]",
            json!(["é", "", "a", ""]),
        ),
        ("['a', '/a', 'a/b/', '/'].map(p, p.dirname())", json!([".", "/", "a", "/"])),
        ("['.env', 'a/b', 'a.b/c.d'].map(p, p.stem())", json!([".env", "b", "c"])),
    ] {
        assert_eq!(World::new().eval(source).unwrap().to_json(), value, "{source}");
    }
}

#[test]
fn what_is_not_needed_is_not_evaluated() {
    let world = World::new();
    for source in [
        "true || n > 0",
        "!(false && n > 0)",
        "true ? true : n > 0",
        "[1, 0].exists(d, 1 / d == 1)",
        "![1, 0].all(d, 1 / d == 2)",
        "[1].first().orValue(n) == 1",
    ] {
        assert_eq!(world.eval(source), Ok(true.into()), "{source}");
    }
    assert!(world.asked.borrow().is_empty());
}

#[test]
fn a_failure_quotes_the_part_that_failed() {
    for (source, words) in [
        ("1 + n / 0", "`n / 0` has no value: it divides by zero"),
        ("9223372036854775807 + 1", "64 bits"),
        ("-9223372036854775808 / -1", "64 bits"),
        ("-(-9223372036854775808)", "64 bits"),
        ("[9223372036854775807, 1].sum()", "64 bits"),
        ("1e308 * 10.0", "64 bits"),
        ("int(1e30)", "not a whole number"),
        ("int('x')", "\"x\" is not a whole number"),
        ("items[-1]", "no item -1 in a list of 2"),
        ("counts.z", "no key \"z\""),
        ("none.value()", "the optional is none"),
        ("items.slice(1, 3)", "1 to 3 is not a range within 0 to 2"),
        ("'é'.substring(2)", "not a range"),
        ("task.tail(-1)", "negative"),
        ("1 + (n < 0 ? n : fail('too ' + 'many'))", "has no value: too many"),
        ("task.matches('(' + '')", "unclosed group"),
    ] {
        let message = World::new().eval(source).unwrap_err().message;
        assert!(message.contains(words), "{source}: {message}");
    }
}

#[test]
fn reads_are_the_free_names_and_tables_are_listed_apart() {
    let expr = World::new().compile("items.exists(n, weigh(n.level).weight > 0) && n > 0");
    let names = |all: Vec<crate::language::diagnostic::Spanned<String>>| {
        Vec::from_iter(all.into_iter().map(|name| format!("{}@{}", name.value, name.span.start)))
    };
    assert_eq!(names(expr.reads()), ["items@0", "n@46"]);
}

#[test]
fn a_term_prints_in_one_spelling() {
    let expr = World::new().compile("((n)-(1-2))*task.size()>0");
    assert_eq!(expr.root.to_string(), "(n - (1 - 2)) * size(task) > 0");
    let expr = World::new().compile(r#"{"a b":"it's\n",'c':items[0]["title"]}"#);
    assert_eq!(expr.root.to_string(), r"{'a b': 'it\'s\n', c: items[0].title}");
}
