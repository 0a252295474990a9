use crate::limits::*;

const MIB: usize = 1 << 20;

fn prompted(uses: usize, prompt: String) -> Vec<File> {
    let steps = "agent r prompt=p.md\n".repeat(uses);
    [workflow("role r", &steps), file("p.md", prompt)].concat()
}

#[test]
fn a_workflow_or_schema_file_has_one_mib() {
    assert_limit("larger than 1 MiB", MIB, |size| file("w.kdl", " ".repeat(size)));
    assert_limit("larger than 1 MiB", MIB, |size| {
        let schema = "{}".to_owned() + &" ".repeat(size - 2);
        [workflow("type t schema=s.json", ""), file("s.json", schema)].concat()
    });
}

#[test]
fn a_file_has_a_hundred_thousand_words() {
    let words = "names and values";
    assert_limit(words, 100_000, |count| file("w.kdl", "a ".repeat(count)));
    assert_limit(words, 99_999, |count| file("w.yaml", "- a\n".repeat(count)));
}

#[test]
fn blocks_nest_sixteen_deep_and_yaml_three_times_that() {
    assert_limit("nested", 16, |depth| file("w.kdl", nested("a {", "", "}", depth)));
    assert_limit("nested", 16, |depth| file("w.kdl", nested("a /-{", "", "}", depth)));
    assert_limit("nested", 48, |depth| file("w.yaml", nested("[", "", "]", depth)));
    assert_refused("nested", &file("w.yaml", "[".repeat(MIB)));
}

#[test]
fn aliases_repeat_one_mib() {
    let text = |uses| format!("- &a {}\n{}", "x".repeat(1008), "- *a\n".repeat(uses));
    assert_limit("aliases", 1024, |uses| file("w.yaml", text(uses)));
    let doubling = numbered(40, |n| format!("- &a{} [*a{n}, *a{n}]\n", n + 1));
    assert_refused("aliases", &file("w.yaml", format!("- &a0 x\n{doubling}")));
}

#[test]
fn anchors_hold_four_mib() {
    let text = |depth| nested("&a [", &"x".repeat(MIB / 2 - 200), "]", depth);
    assert_limit("anchors", 8, |depth| file("w.yaml", text(depth)));
}

#[test]
fn calls_nest_sixteen_files_deep() {
    assert_limit("calls are nested", 16, |depth| {
        let link = |n: usize| {
            let call = if n + 1 < depth { format!("call w{}.kdl", n + 1) } else { String::new() };
            (format!("w{n}.kdl"), workflow("", &call).remove(0).1)
        };
        (0..depth).map(link).collect()
    });
}

#[test]
fn a_workflow_has_a_thousand_files() {
    assert_limit("1000 files", 999, |count| {
        let steps = numbered(count, |n| format!("agent r prompt=p{n}.md\n"));
        let prompts = (0..count).map(|n| (format!("p{n}.md"), "Go.".to_owned()));
        workflow("role r", &steps).into_iter().chain(prompts).collect()
    });
}

#[test]
fn callees_have_two_mib_in_all() {
    assert_limit("2 MiB in all", 7, |count| {
        let callee = |n| (format!("c{n}.kdl"), workflow(&" ".repeat(MIB / 4), "").remove(0).1);
        let steps = numbered(count, |n| format!("call c{n}.kdl\n"));
        workflow("", &steps).into_iter().chain((0..count).map(callee)).collect()
    });
}

#[test]
fn a_prompt_has_sixteen_mib_and_all_have_sixty_four() {
    assert_limit("larger than 16 MiB", 16 * MIB, |size| prompted(1, "x".repeat(size)));
    assert_limit("64 MiB", 64, |uses| prompted(uses, "x".repeat(MIB)));
}

#[test]
fn a_prompt_of_megabytes_with_a_few_tags_is_checked_to_its_end() {
    let text = "A line of {text}, with é.\n".repeat(200_000);
    let prompt = |name| format!("{{{{run.id}}}}{text}{{{{#if {name}}}}}{text}{{{{/if}}}}");
    assert!(errors(&prompted(1, prompt("run.id"))).is_empty());
    let found = errors(&prompted(1, prompt("rnu.id")));
    assert_eq!(Vec::from_iter(found.iter().map(|found| found.line)), [200_001]);
}

#[test]
fn a_template_has_a_thousand_tags_of_sixty_four_kib() {
    assert_limit("1000 tags", 1000, |count| prompted(1, "{{run.id}}".repeat(count)));
    let padded = |size: usize| "{{run.id}}".to_owned() + &" ".repeat(size - 10);
    assert_limit("64 KiB", 64 << 10, |size| prompted(1, padded(size)));
    assert_limit("256 KiB", 32, |uses| {
        prompted(uses, format!("{:8192}", "{{run.id}}".repeat(800)))
    });
}

#[test]
fn a_template_has_thirty_two_levels_and_a_hundred_includes() {
    assert_limit("nest", 32, |depth| prompted(1, nested("{{#if run}}", "", "{{/if}}", depth)));
    assert_limit("brackets", 16, |depth| {
        prompted(1, format!("{{{{not {}}}}}", nested("(not ", "run", ")", depth)))
    });
    assert_limit("100 files", 100, |count| {
        [prompted(1, "{{> i.md}}".repeat(count)), file("i.md", "x")].concat()
    });
}

#[test]
fn comments_may_be_as_long_and_as_nested_as_the_file_allows() {
    for comment in [
        format!("/* {} */", "* / ".repeat(MIB / 5)),
        nested("/* ", "", " */", MIB / 7),
        nested("/-a /-b /-{ ", "", "}", 16)
            .replace('}', "} /-{}")
            .repeat(50)
            .replace("}/-a", "}\n/-a"),
        "/-a;".repeat(99_000),
    ] {
        assert!(errors(&workflow(&comment, "")).is_empty(), "{}", &comment[..40]);
    }
}

/// The `kdl` crate would recurse for each of these, or for each brace in the string.
#[test]
fn a_long_run_of_one_broken_token_is_a_syntax_error() {
    let runs = ["}", "=", ")", ";", "(", "]", "\\", "#", "/-", "/*", "a {} b ", "a\"b\""];
    let runs = runs.map(|token| token.repeat(20_000));
    let strings =
        ["a \"\\q ", "a \"\"\"\n  "].map(|open| format!("{open}{}\"", "a {".repeat(20_000)));
    for text in runs.iter().chain(&strings).chain([&format!("a 1{}", "/**".repeat(20_000))]) {
        let found = errors(&file("w.kdl", text));
        assert!(found.iter().any(|found| found.code == Code::Syntax), "{}", &text[..20]);
    }
}
