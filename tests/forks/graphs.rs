use regex::Regex;

use crate::forks::pages::team;
use crate::support::markup;
use crate::support::{Sandbox, assert_has};

fn graph(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.wf(&[&["graph"], args].concat()).expect(0).stdout
}

#[test]
fn the_overview_has_groups_and_no_faults_and_a_group_has_its_own_states() {
    let team = team();
    let overview = graph(&team, &["flows/ship.kdl", "--overview"]);
    let arrows: Vec<&str> =
        overview.lines().filter(|it| it.contains("->")).map(str::trim).collect();
    assert_eq!(arrows, ["n0 --> n1", "n1 --> n2"]);
    let work = graph(&team, &["flows/ship.kdl", "--group", "Work"]);
    assert_has(
        &work,
        &["<b>check</b>", "-.->|\"timeout\"|", "Release</b><br>to approve", "(at most tries)"],
    );
    assert!(!work.contains("shipped"));
    assert!(!graph(&team, &["flows/ship.kdl", "--no-faults"]).contains("timeout"));
    team.wf(&["graph", "flows/ship.kdl", "--group", "Wrok"]).expect(2).says("did you mean `Work`?");
}

#[test]
fn an_svg_names_its_states_and_edges_and_no_two_boxes_overlap() {
    let svg = graph(&Sandbox::new(), &["builtin:handoff", "--format", "svg"]);
    let spec = ["handoff.kdl", "handoff/setbacks.kdl", "handoff/commit.kdl"]
        .map(|file| {
            std::fs::read_to_string(crate::support::project("workflows").join(file)).unwrap()
        })
        .concat();
    assert_eq!(svg.matches("data-state=").count(), spec.matches("\nstate ").count());
    assert_has(
        &svg,
        &[
            r#"class="wf-state wf-ask" data-state="approve-plan""#,
            r#"data-from="review" data-to="bind""#,
        ],
    );
    assert_has(&svg, &[r#"class="wf-edge wf-fault" data-from="execute" data-to="execute""#]);
    let rect = Regex::new(r#"<rect x="(\S+)" y="(\S+)" width="(\S+)" height="(\S+)""#).unwrap();
    let drawn =
        svg.lines().filter(|line| !line.contains("wf-band")).filter_map(|line| rect.captures(line));
    let boxes: Vec<[f64; 4]> =
        drawn.map(|it| it.extract().1.map(|number| number.parse().unwrap())).collect();
    assert!(boxes.len() > 50);
    for (at, a) in boxes.iter().enumerate() {
        for b in &boxes[..at] {
            let apart =
                |axis: usize| a[axis] + a[axis + 2] <= b[axis] || b[axis] + b[axis + 2] <= a[axis];
            assert!(apart(0) || apart(1), "{a:?} overlaps {b:?}");
        }
    }
}

#[test]
fn an_svg_of_too_many_states_is_refused() {
    let sandbox = Sandbox::new();
    let chain: String =
        (0..300).map(|n| format!("state s{n} {{ on done goto=s{} }}\n", n + 1)).collect();
    sandbox.write(
        "long.kdl",
        format!("workflow w format=1 start=s0\n{chain}state s300 {{ end success }}\n"),
    );
    sandbox.wf(&["graph", "long.kdl", "--format", "svg"]).expect(2).says("at most 300 states");
}

#[test]
fn markup_stays_text_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.yaml", markup::workflow());
    let [mermaid, dot, svg] =
        ["mermaid", "dot", "svg"].map(|it| graph(&sandbox, &["odd.yaml", "--format", it]));
    assert_has(&mermaid, &["<b>#34;#93; #45;#45;#62; x#91;#34;</b>", "<b>direction#32;LR</b>"]);
    assert_has(
        &dot,
        &[r#"label="\"] --> x[\"\n"#, r#"label="1. \\N \\\n"#, "label=\"&amp;amp; #quot;"],
    );
    assert_has(
        &svg,
        &[r#"data-state="&#34;] --&#62; x[&#34;""#, ">&#60;u&#62;a&#60;img&#62;</text>"],
    );
    assert!(!mermaid.contains("<u>") && !svg.contains("<u>") && !svg.contains("<!--"));
}
