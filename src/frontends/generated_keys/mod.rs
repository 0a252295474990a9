//! `docs/reference/keys.md` is up to date. With `WF_WRITE=1`, this test writes it.
//!
//! It is a unit test because the grammars are private, and it stands here because no lower layer
//! sees all three.

mod list;

use std::fs;

use self::list::List;
use crate::authoring::scenario;
use crate::language::spec::grammar::{FILE, STEPS};
use crate::language::syntax::Shape;
use crate::runtime::settings;

const PATH: &str = "docs/reference/keys.md";
const REPAIR: &str = "WF_WRITE=1 cargo test --lib generated_keys";

const INTRODUCTION: &str = "# Nodes and keys

This page lists everything that a workflow, a scenario file and the settings may hold. In KDL, a node is a line with a name,
arguments, keys, and child nodes in braces:

```kdl
role \"author\" timeout=\"30m\" { writes \"src/**\" }
```

Each entry has the node's arguments in parentheses, where `…` means that there may be several. A key is optional unless it is
marked as required. Where YAML puts child nodes under another name, the entry gives that name. [YAML](language.md#yaml) has the rules.

| value | meaning |
|---|---|
| TEXT | Plain text, such as a name. |
| EXPR | An [expression](expressions.md). The type that it must have follows in parentheses. |
| TEMPLATE | Text in which `{{name}}` is replaced by a value. |
| FILE | A file that holds a template, relative to the file that names it. |
| PATH, GLOB | A template that gives a path or a glob, relative to the root of the work tree. |
| DURATION | A template that gives a time, such as `90s` or `1h 30m`. |
| COUNT | A number, or the name of an `int` input. |
| DATA | Plain text, or JSON for a list or a record. In YAML it may be a list or a mapping. |
| BOOL | `#true` or `#false`. |
";

const DECLARATIONS: &str = "## Declarations

These stand at the top level of a workflow file, and their child nodes are listed under them.
[The workflow language](language.md) and [reuse](reuse.md) explain them.";

const STEPS_INTRODUCTION: &str = "## Steps

A step ends with an outcome, which is `done` unless its entry names others. A step that does outside work can also end in a
[fault](language.md#faults). A snapshot is the id of a git tree, as `git snapshot` gives it, or a revision such as `'HEAD'`.";

const EDITS: &str = "## Overlay edits

These stand only in a file whose header has `extends`. [Forking](forking.md) has examples.";

const SCENARIOS: &str = "## Scenario files

[Scenarios](scenarios.md) explains how `wf test` plays these files.";

const SETTINGS: &str = "## Settings

The [settings](settings.md) are in `.wf/config.kdl` and `.git/wf/config.kdl`. They are always KDL.";

fn page() -> String {
    let is_edit = |shape: &&Shape| {
        FILE.child(shape.name).is_some_and(|(group, _)| ["edits", "waives"].contains(&group.key))
    };
    let (edits, mut declarations): (Vec<_>, Vec<_>) = FILE.children().partition(is_edit);
    // These reuse what a state holds, which is best described under `state`.
    declarations.sort_by_key(|shape| ["command", "pattern", "group"].contains(&shape.name));
    let (families, steps): (Vec<_>, Vec<_>) =
        STEPS.into_iter().partition(|step| !step.operations.is_empty());

    let mut workflow = List::new(&FILE);
    let common = workflow.common_keys(STEPS[0], &["doc", "when", "into"]);
    // The steps go first, so that a key which a declaration shares is described with its step.
    workflow.postpone(STEPS.into_iter().chain(FILE.children()));
    let mut steps = workflow.nodes(steps);
    for family in families {
        steps += &format!("\n### {} operations\n\n", family.name);
        steps += &workflow.operations(family);
    }
    let (declarations, edits) = (workflow.nodes(declarations), workflow.nodes(edits));

    let scenarios = List::new(&scenario::GRAMMAR).nodes(scenario::GRAMMAR.children());
    let settings = List::new(&settings::GRAMMAR).nodes(settings::GRAMMAR.children());
    format!(
        "<!-- Generated from the grammars by `{REPAIR}`. -->\n\n{INTRODUCTION}\n\
         Every declaration, step and route of a workflow takes `doc`, so the entries leave it out. Many steps take `when` and `into`.\n\n{common}\n\
         {DECLARATIONS}\n\n{declarations}\n{STEPS_INTRODUCTION}\n\n{steps}\n{EDITS}\n\n{edits}\n\
         {SCENARIOS}\n\n{scenarios}\n{SETTINGS}\n\n{settings}"
    )
}

#[test]
fn the_page_of_keys_is_up_to_date() {
    let (file, fresh) = (format!("{}/{PATH}", env!("CARGO_MANIFEST_DIR")), page());
    if fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n") != fresh {
        let write = std::env::var_os("WF_WRITE").is_some_and(|value| value == "1");
        assert!(write, "{PATH} is out of date. To write it again, run:\n\n    {REPAIR}\n");
        fs::write(file, fresh).unwrap();
    }
}
