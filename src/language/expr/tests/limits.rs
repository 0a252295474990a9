use super::*;

fn nested(open: &str, middle: &str, close: &str, times: usize) -> String {
    open.repeat(times) + middle + &close.repeat(times)
}

#[test]
fn deep_and_long_expressions_are_refused_and_those_just_inside_work() {
    for (open, middle, close) in [
        ("(", "1", ")"),
        ("!", "yes", ""),
        ("", "1", "+1"),
        ("", "task", ".trim()"),
        ("int(", "1", ")"),
        ("yes?1:", "1", ""),
        ("[1].all(x,", "yes", ")"),
        ("1*(", "1", ")"),
    ] {
        let world = World::new();
        assert!(world.eval(&nested(open, middle, close, 97)).is_ok());
        for times in [101, 1500, 100_000] {
            let found = world.mistakes(&nested(open, middle, close, times), None);
            assert!(matches!(found[..], [(Code::Limit, ..)]), "{open}{middle}{close} × {times}");
        }
    }
}

#[test]
fn a_chain_of_lets_stops_before_the_stack_does() {
    for link in ["PREVIOUS", "int(int(int(PREVIOUS)))", "[1].map(x, [1].map(y, PREVIOUS)[0])[0]"] {
        let mut world = World::new();
        world.define("v0", "1");
        for at in 1..=500 {
            world.define(&format!("v{at}"), &link.replace("PREVIOUS", &format!("v{}", at - 1)));
        }
        assert!(world.eval("v500").unwrap_err().message.contains("levels deep"));
        assert_eq!(world.eval("v40"), Ok(Value::Int(1)));
    }
}

#[test]
fn runaway_work_and_growth_are_refused() {
    let thousand = || Vec::from_iter(0..1000_usize);
    for (source, words) in [
        ("many.all(a, many.all(b, many.all(c, true)))".to_owned(), "steps"),
        (r"many.exists(n, task.matches(r'\w{4}' + string(n)))".to_owned(), "steps"),
        (
            r"many.slice(0, 200).exists(n, task.matches(r'(?i)\p{Greek}' + string(n)))".to_owned(),
            "steps",
        ),
        (format!("[task]{}", ".map(s, s + s)".repeat(40)), "MiB"),
        (format!("[task]{}", ".map(s, s.replace('', s))".repeat(5)), "MiB"),
        ("[many.map(a, many)].map(square, many.map(a, square))".to_owned(), "MiB"),
    ] {
        let world = World::new().with("many", "list<int>", thousand());
        let message = world.eval(&source).map(drop).unwrap_err().message;
        assert!(message.contains(words), "{source}: {message}");
    }
}

#[test]
fn a_type_that_doubles_is_refused() {
    let source = format!("[1]{}", ".map(x, {a: x, b: x})".repeat(60));
    let found = World::new().mistakes(&source, None);
    assert!(!found.is_empty() && found.iter().all(|(code, ..)| *code == Code::Limit));
}

#[test]
fn large_values_work() {
    let files = Vec::from_iter((0..100_000).map(|n| format!("src/part{}/file{n}.rs", n % 10)));
    let log = "a line of output\n".repeat(500_000);
    let world =
        || World::new().with("files", "list<path>", files.clone()).with("log", "string", &*log);
    let source = "files.filter(f, f.glob('src/**') && !f.endsWith('.md')).map(f, f.dirname()).sort().distinct().size()";
    assert_eq!(world().eval(source), Ok(Value::Int(10)));
    assert_eq!(world().eval("size((log + log).lines())"), Ok(Value::Int(1_000_000)));
    assert_eq!(
        world().render("{{#each files}}{{this}}\n{{/each}}{{log}}").lines().count(),
        600_000
    );
}

#[test]
fn a_block_with_a_large_value_and_many_branches_stays_within_the_budget() {
    let world = World::new().with("large", "string", "x".repeat(4 << 20));
    let body = "{{large}}".to_owned() + &"{{#if yes}}{{yes}}{{/if}}".repeat(70);
    let rendered = world.render(&nested("{{#if yes}}", &body, "{{/if}}", 1));
    assert_eq!(rendered.trim_start_matches('x'), "true".repeat(70));
}

#[test]
fn deep_and_large_templates_are_refused() {
    for source in [
        nested("{{#if yes}}", "", "{{/if}}", 400),
        format!("{{{{#if yes}}}}{}{{{{/if}}}}", "{{else if yes}}".repeat(400)),
        format!("{{{{not {}}}}}", nested("(not ", "yes", ")", 5000)),
        format!("{{{{json {}}}}}", nested("[", "", "]", 5000)),
        "{{n}}".repeat(1001),
        "{{n}}".to_owned() + &" ".repeat(70_000),
    ] {
        let (_, found) = World::new().template(&source, &[]);
        assert!(matches!(found[..], [(Code::Limit, ..)]), "{source:.40}");
    }
    let deepest = format!("{{{{not {}}}}}", nested("(not ", "yes", ")", 15));
    assert_eq!(World::new().render(&nested("{{#if yes}}", &deepest, "{{/if}}", 32)), "true");
}

#[test]
fn includes_that_double_or_chain_are_refused() {
    for (count, times) in [(25, 2), (90, 1)] {
        let file = |n: usize| (format!("f{n}"), format!("{{{{> f{}}}}}", n + 1).repeat(times));
        let files = Vec::from_iter((0..count).map(file));
        let files = Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)));
        let (_, found) = World::new().template("{{> f0}}", &files);
        assert!(matches!(found[..], [(Code::Limit, ..)]), "{found:?}");
    }
}

#[test]
fn nested_loops_in_a_template_run_out_of_budget() {
    let world = World::new().with("many", "list<int>", Vec::from_iter(0..1000_usize));
    let (template, _) = world.template(&nested("{{#each @root.many}}", "", "{{/each}}", 4), &[]);
    assert!(template.render(&world).unwrap_err().message.contains("steps"));
}

#[test]
fn a_template_runs_out_of_bytes_by_its_text_its_values_or_its_helpers() {
    let large = "x".repeat(1 << 20);
    for body in
        [&large, "{{@root.large}}", "{{#if (eq @root.large '')}}{{/if}}", "{{#if ../this}}{{/if}}"]
    {
        let world = World::new().with("many", "list<int>", Vec::from_iter(0..300_usize));
        let world = world.with("large", "string", &*large);
        let each = nested("{{#each @root.many}}", body, "{{/each}}", 1);
        let (template, found) =
            world.template(&nested("{{#with (json large)}}", &each, "{{/with}}", 1), &[]);
        assert_eq!(found, []);
        assert!(template.render(&world).unwrap_err().message.contains("MiB"), "{body:.40}");
    }
}

#[test]
fn only_the_parts_of_a_value_that_are_printed_are_converted() {
    // Converting all of `huge` would take four times the budget.
    let huge = Value::from(vec![Value::from("x".repeat(1 << 20)); 1024]);
    let plan = Value::record([("title", "t".into()), ("huge", huge)]);
    let world = World::new().with("plan", "{title: string, huge: list<string>}?", plan);
    let source = "{{#if plan}}{{plan.title}} {{len plan.huge}} {{not plan.huge}} {{or plan n}}{{/if}}\
        {{#with plan as |p|}} {{title}} {{len p.huge.[0]}}{{/with}}";
    assert_eq!(world.render(source), "t 1024 false true t 1048576");
    assert!(world.template("{{plan}}", &[]).0.render(&world).unwrap_err().message.contains("MiB"));
}
