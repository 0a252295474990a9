use super::*;
use Code::*;

#[test]
fn rendering_agrees_with_the_handlebars_crate() {
    let world = World::new();
    let data =
        Value::record(world.values.iter().map(|(name, (_, value))| (&**name, value.clone())));
    let mut registry = handlebars::Handlebars::new();
    registry.register_escape_fn(handlebars::no_escape);
    for source in [
        "{{task}} {{{task}}} {{&n}} {{ yes }} {{this.n}} {{@root.level}} [{{none}}]",
        "a\n{{#each items}}\n- {{title}}:{{line}} {{@index}} {{@first}} {{@last}} {{../n}}\n{{/each}}\nb",
        "{{#each items as |item i|}}{{#each @root.counts}}{{item.title}}{{i}}{{@key}}{{this}}{{@../index}}{{../title}} {{/each}}{{/each}}",
        "{{#each counts as |value key|}}{{key}}={{value}}{{#unless @last}}, {{/unless}}{{/each}}",
        "{{#each empty}}x{{else}}nothing {{n}}{{/each}}",
        "{{#if none}}a{{else if empty}}b{{else if n}}c{{else}}d{{/if}}",
        "{{#if some}}{{some.id}}{{/if}}{{#with some}}{{id}}{{/with}}{{#with none as |x|}}{{x.id}}{{else}}-{{/with}}",
        "{{#unless some}}-{{else}}{{some.id}}{{/unless}}{{#if (and some yes)}}{{some.id}}{{/if}}",
        "{{eq level 'note'}} {{ne n 3}} {{gt n 2}} {{lte (len items) 1}} {{or none yes}} {{not empty}}",
        "a  {{~n~}}  b {{! {{typo }} {{!-- }} {{typo}} --}} \\{{typo}} \\\\{{n}} {\"a\": {\"b\": {{n}}}}",
        "{{items.[1].title}}",
        "é x\n  {{! alone }}\n 1 \u{1}0\u{1} y \n\t{{#if yes}}  \n z \\ w\n  {{/if}}\nend ",
    ] {
        assert_eq!(
            world.render(source),
            registry.render_template(source, &data).unwrap(),
            "{source}"
        );
    }
}

#[test]
fn structures_print_as_json_and_helpers_shape_text() {
    let world = World::new().with("code", "string", "a\n\n```` b");
    for (source, rendered) in [
        ("{{some}} {{counts}} {{empty}}", r#"{"id":5} {"a":1,"b":2} []"#),
        ("{{json some}}", "{\n  \"id\": 5\n}"),
        ("{{items.[1].title}}|{{items.[9].title}}|{{counts.[a]}}{{counts.z}}", "b||1"),
        (
            "{{join items '}}'}}",
            r#"{"level":"note","title":"a"}}}{"level":"blocker","line":7,"title":"b"}"#,
        ),
        ("{{fence code \"rust\"}}", "`````rust\na\n\n```` b\n`````"),
        ("{{fence none}}", "```\n```"),
        ("{{indent code 2}}", "  a\n\n  ```` b"),
    ] {
        assert_eq!(world.render(source), rendered);
    }
}

#[test]
fn a_mistake_is_reported_once_at_its_own_place_with_a_remedy() {
    for (source, code, at, words) in [
        ("é {{n}}\n{{tsak.a.b}}", UnknownName, "tsak", "did you mean `task`?"),
        ("{{#if yse}}{{/if}}", UnknownName, "yse", "`yes`"),
        ("{{#if yes}}{{n}}{{else if (not yse)}}{{n}}{{else}}{{/if}}", UnknownName, "yse", "`yes`"),
        ("{{#each itmes}}{{title}}{{@key}}{{/each}}", UnknownName, "itmes", "`items`"),
        ("{{#each items}}{{titel}}{{/each}}", UnknownName, "titel", "`title`"),
        ("{{#each items as |i|}}{{i.titel}}{{/each}}", UnknownName, "titel", "`title`"),
        ("{{#each items}}{{task}}{{/each}}", UnknownName, "task", "`@root.task`"),
        ("{{#each items}}{{@idnex}}{{/each}}", UnknownName, "@idnex", "`@index`"),
        ("{{#each n}}{{x}}{{/each}}", TypeMismatch, "n", "a list or a map"),
        ("{{@index}}", UnknownName, "@index", "outside `#each`"),
        ("{{../n}}", UnknownName, "../n", "leads out"),
        ("{{this}}", UnknownName, "this", "outside"),
        ("{{some.id}}", TypeMismatch, "id", "may be none"),
        ("{{#if some}}{{else}}{{some.id}}{{/if}}", TypeMismatch, "id", "may be none"),
        ("{{eq level \"nite\"}}", TypeMismatch, "nite", "`note`"),
        ("{{gt task 1}}", TypeMismatch, "task", "a number"),
        ("{{join empty}}", TypeMismatch, "join", "`join list"),
        ("{{lookup counts 'a'}}", UnknownName, "lookup", "`join`"),
        ("{{log n}}", UnknownName, "log", "no helper"),
        ("{{#eahc items}}{{title}}{{/eahc}}", UnknownName, "eahc", "`each`"),
        ("{{#if eq n 1}}{{/if}}", Syntax, "{{#if eq n 1}}", "`(eq a b)`"),
        ("{{#*inline \"a\"}}{{x}}{{/inline}}", Syntax, "{{#*inline \"a\"}}", "decorators"),
        ("{{> (task)}}", Syntax, "{{> (task)}}", "only a file's name"),
        ("{{#if yes}}a", Syntax, "{{#if yes}}", "`{{/if}}`"),
        ("{{#if yes}}{{/each}}", Syntax, "{{/each}}", "expected `{{/if}}`"),
        ("{{else}}", Syntax, "{{else}}", "outside"),
        ("a {{n", Syntax, "{{", "never closed"),
        ("é\né {{n + 1}}", Syntax, "{{n + 1}}", "in a `let`"),
    ] {
        assert_only(&World::new().template(source, &[]).1, code, at, words);
    }
}

#[test]
fn an_include_is_checked_and_rendered_in_its_place() {
    let world = World::new();
    let files = [("parts/item.md", "{{title}}\n{{> 'end.md'}}\n"), ("end.md", "{{@root.n}}\n")];
    let (template, found) =
        world.template("{{#each items}}\n  {{> \"parts/item.md\"}}\n{{/each}}", &files);
    assert_eq!(found, []);
    assert_eq!(template.render(&world).unwrap(), "  a\n  3\n  b\n  3\n");
    assert_eq!(Vec::from_iter(template.reads().iter().map(|name| &name.value)), ["items", "n"]);
    assert_only(&world.template("{{> parts/item.md}}", &files).1, UnknownName, "title", "no value");
}

#[test]
fn includes_cannot_form_a_cycle() {
    let files = [("a", "A{{> \"b\"}}"), ("b", "B{{> \"a\"}}")];
    assert_only(&World::new().template("{{> a}}", &files).1, Recursion, "a", "including itself");
}

#[test]
fn only_values_are_escaped_and_only_what_is_printed_is_read() {
    let world = World::new();
    let (template, _) = world.template("<{{level}}{{level}}>{{#unless yes}}{{n}}{{/unless}}", &[]);
    assert_eq!(
        template.render_escaped(&world, |value| format!("[{value}]")).unwrap(),
        "<[note][note]>"
    );
    assert_eq!(*world.asked.borrow(), ["level", "yes"]);
    assert_eq!(template.literal(), None);
    assert_eq!(world.template("a } {", &[]).0.literal(), Some("a } {"));
}

#[test]
fn the_manual_holds_where_the_crate_alone_would_differ() {
    let world = World::new().with("len", "string", "é").with("log", "string", "l");
    let world = world.with("rows", "list<{a: int?}>", json!([{"a": null}, {}]));
    let files = [("lines", "a\n\n{{../n}}{{@index}}\n")];
    for (source, rendered) in [
        ("{{len}} {{log}} {{len len}} {{ratio}} {{eq ratio 3.0}}", "é l 1 3 true"),
        ("{{eq rows.[0] rows.[1]}}", "true"),
        ("{{#each items}}{{@key}}{{/each}}", "01"),
        ("{{#each items as |title|}}{{this.title}}{{title.title}}{{/each}}", "aabb"),
        ("{{#each counts}}\n  {{> lines}}\n{{/each}}", "  a\n\n  30\n  a\n\n  31\n"),
    ] {
        let (template, found) = world.template(source, &files);
        assert_eq!(found, []);
        assert_eq!(template.render(&world).unwrap(), rendered, "{source}");
    }
}

#[test]
fn a_value_that_fails_is_an_error_only_where_it_is_needed() {
    let mut world = World::new();
    world.define("id", "none.value().id");
    let source = "{{and none (gt id 1)}} {{or yes id}} {{#each empty}}{{@root.id}}{{/each}}";
    assert_eq!(world.render(source), "false true ");
    let (template, _) = world.template("{{#each items}}{{and @last @root.id}}{{/each}}", &[]);
    assert_eq!(template.render(&world).unwrap_err(), world.eval("id").unwrap_err());
}

#[test]
fn a_value_is_never_a_template_and_is_escaped_once() {
    let world = World::new();
    let source = "{{{task}}} {{#with (indent task 0)}}{{this}}{{/with}}\n {{> inner}}\n";
    let (template, _) = world.template(source, &[("inner", "-{{task}}")]);
    assert_eq!(
        template.render_escaped(&world, |value| format!("[{value}]")).unwrap(),
        "[<a> & {{n}}] [<a> & {{n}}]\n -[<a> & {{n}}]"
    );
}
