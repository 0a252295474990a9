use crate::limits::*;

fn valued(expression: &str) -> Vec<File> {
    workflow(&format!("let v value=#\"{expression}\"#"), "")
}

fn with_schema(types: usize, schema: String) -> Vec<File> {
    let types = numbered(types, |n| format!("type t{n} schema=s.json\n"));
    [workflow(&types, ""), file("s.json", schema)].concat()
}

#[test]
fn an_expression_has_twenty_thousand_bytes_and_a_hundred_levels() {
    assert_limit("20000", 20_000, |size| valued(&format!("{:size$}", 1)));
    assert_limit("100", 99, |depth| valued(&nested("(", "1", ")", depth)));
}

#[test]
fn a_regular_expression_is_limited_in_length_depth_and_size() {
    let messages = |pattern: &str| {
        let found = errors(&valued(&format!("'a'.matches(r'{pattern}')")));
        String::from_iter(found.into_iter().map(|found| found.message))
    };
    let folded = |count| format!("(?i){}", r"\p{Any}".repeat(count));
    for (within, past, words) in [
        ("a".repeat(10_000), "a".repeat(10_001), "longer than"),
        (nested("(", "a", ")", 32), nested("(", "a", ")", 33), "nested"),
        (r"\w{20}".to_owned(), r"\w{21}".to_owned(), "too large"),
        (folded(100), folded(101), "100 Unicode classes"),
        (
            format!("(?i:{})", r"[^\s]\d".repeat(100)),
            format!("a|(?i:{})", r"[^\s]".repeat(101)),
            "ignores case",
        ),
    ] {
        assert_eq!(messages(&within), "");
        assert!(messages(&past).contains(words), "{}", messages(&past));
    }
}

#[test]
fn a_written_type_has_thirty_two_levels() {
    assert_limit("32 levels", 32, |depth| {
        workflow(&format!("type t is=\"{}\"", nested("list<", "int", ">", depth)), "")
    });
}

#[test]
fn a_type_has_twenty_thousand_parts() {
    let fields = |count, ty: &str| numbered(count, |n| format!(", f{n}: {ty}"));
    assert_limit("too large", 19_998, |count| {
        workflow(&format!("type t is=\"{{a: int{}}}\"", fields(count, "int")), "")
    });
    let types = numbered(8, |n| {
        format!("type t{} is=\"{{a: int{}}}\"\n", n + 1, fields(50, &format!("t{n}")))
    });
    assert_refused("too large", &workflow(&format!("type t0 is=int\n{types}"), "run a output=t8"));
    let lets = numbered(31, |n| format!("let v{} value=\"{{a: v{n}, b: v{n}}}\"\n", n + 1));
    assert_refused("too large", &workflow(&format!("let v0 value=\"1\"\n{lets}"), ""));
}

#[test]
fn a_large_type_is_used_for_five_million_steps() {
    let fields = numbered(19_899, |n| format!("f{n}: int, "));
    let declarations = format!("type t is=\"{{{fields}}}\"\ninput v type=t\n");
    // The type has 19,900 parts, and the two declarations have used it already.
    assert_limit("5000000 steps", 249, |uses| {
        workflow(&(declarations.clone() + &numbered(uses, |n| format!("let a{n} value=v\n"))), "")
    });
    for step in ["run a output=t\n", "show \"{{eq v v}}\"\n", "show a when=\"v.merge(v) == v\"\n"] {
        assert_refused("5000000 steps", &workflow(&declarations, &step.repeat(3000)));
    }
    let fields = "show \"{{v.f1}}\" when=\"v.f2 == 1\"\n".repeat(3000);
    assert!(errors(&workflow(&declarations, &fields)).is_empty());
}

#[test]
fn unicode_classes_count_towards_the_five_million_steps() {
    assert_limit("5000000 steps", 199, |count| {
        let pattern = format!("(?i){}", r"\p{Any}".repeat(100));
        let lets = numbered(count, |n| format!("let a{n} value=#\"'a'.matches(r'{pattern}')\"#\n"));
        workflow(&lets, "")
    });
}

#[test]
fn types_take_one_mib_of_schemas() {
    let schema = format!(r#"{{"description":"{}"}}"#, "x".repeat((1 << 16) - 18));
    assert_limit("of schemas", 16, |types| with_schema(types, schema.clone()));
}

/// What is said of a row of definitions, each of which uses the next this many times.
fn chain(keyword: &str, uses: usize, count: usize) -> String {
    let definitions = numbered(count - 1, |n| {
        let next = vec![format!(r##"{{"$ref": "#/$defs/d{}"}}"##, n + 1); uses].join(", ");
        format!(r#""d{n}": {{"{keyword}": [{next}]}}, "#)
    });
    let last = format!(r#""d{}": {{}}"#, count - 1);
    let schema = format!(r##"{{"$ref": "#/$defs/d0", "$defs": {{{definitions}{last}}}}}"##);
    errors(&with_schema(1, schema)).into_iter().map(|found| found.message).collect()
}

#[test]
fn a_schema_refers_to_five_hundred_definitions() {
    assert_eq!(chain("prefixItems", 2, 500), "");
    assert!(chain("prefixItems", 2, 501).contains("more than 500 definitions"));
}

#[test]
fn references_on_one_value_neither_multiply_nor_go_on_for_ever() {
    assert_eq!([chain("allOf", 2, 14), chain("anyOf", 1, 50)], ["", ""]);
    assert!(chain("allOf", 2, 15).contains("multiply"));
    assert!(chain("anyOf", 1, 51).contains("100 deep"));
}
