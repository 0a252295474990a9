//! Several overlays in one fork, and forks of a base that has patterns and groups.

use crate::forks::overlays::fork;
use crate::support::Sandbox;

const HEADER: &str = "workflow part format=1 extends=\"lib/base.kdl\"\n";
const MORE_TRIES: &str = "edit input tries default=5";

fn combined(first: &str, second: &str, own: &str) -> Sandbox {
    let sandbox = fork(&format!("import a.kdl b.kdl\n{own}"));
    sandbox.write("a.kdl", format!("{HEADER}{first}"));
    sandbox.write("b.kdl", second);
    sandbox
}

#[test]
fn overlays_that_add_at_the_same_place_combine_with_a_header_or_without() {
    let check =
        |name| format!("after check format {{ check {name} {{ run make {name} }} }}\n{MORE_TRIES}");
    let sandbox = combined(&check("lint"), &check("audit"), "");
    let changes = sandbox.wf(&["diff", "lib/base.kdl", "fork.kdl"]);
    changes.says("`lint`").says("`audit`").says("`5`");
    sandbox.wf(&["validate", "fork.kdl", "a.kdl"]).expect(0);
}

#[test]
fn overlays_that_want_different_things_of_a_line_clash_in_either_order() {
    for (a, b) in [
        (MORE_TRIES, "edit input tries default=2"),
        (MORE_TRIES, "edit input tries { unset default }"),
        (MORE_TRIES, "input tries type=int default=2"),
        ("drop check format", "after check format { check lint { run lint } }"),
        ("drop check format", "edit state test { edit check format when=careful }"),
        ("state stopped { end failure }", "edit end failure message=No."),
        ("role extra", "role extra"),
    ] {
        for (first, second) in [(a, b), (b, a)] {
            let refused = combined(first, second, "").wf(&["validate", "fork.kdl"]).expect(1);
            refused.says("two overlays clash").says("a.kdl").says("b.kdl");
        }
    }
}

#[test]
fn the_fork_that_imports_them_settles_a_clash() {
    for own in ["edit input tries default=9", "input tries type=int default=9"] {
        let other = own.replace('9', "2");
        let sandbox = combined(&own.replace('9', "5"), &other, own);
        assert_eq!(sandbox.wf(&["eval", "fork.kdl", "tries"]).expect(0).json(), 9);
    }
}

#[test]
fn an_overlay_of_another_base_is_refused() {
    let sandbox = combined("", "workflow b format=1 extends=\"builtin:handoff\"", "");
    sandbox.wf(&["validate", "fork.kdl"]).expect(1).says("`b.kdl` is a fork of another base");
}

const SHARED: &str = r#"workflow base format=1 start=one
command make eval="'make'"
pattern stage { param next; gate { check built { sh like=make } }; on done goto=$next }
group all start=one { var tries type=int; on fail goto=stuck }
require built to="end/success" through=two:done
state one like=stage group=all { args next=two }
state two like=stage { args next=over }
state stuck { ask "Again?" { choice again goto=one; choice stop goto=stopped } }
state over { end success }
state stopped { end failure }"#;

fn shared_fork(edits: &str) -> Sandbox {
    let sandbox = fork(edits);
    sandbox.write("lib/base.kdl", SHARED);
    sandbox
}

#[track_caller]
fn plays(edits: &str, scenario: &str) {
    let sandbox = shared_fork(edits);
    sandbox.write("fork.test.kdl", format!("scenario it {{\n{scenario}\n}}"));
    sandbox.wf(&["test", "fork.kdl"]).expect(0).says("1 of 1 scenarios passed");
}

#[test]
fn an_edit_of_a_pattern_reaches_each_of_its_states() {
    plays("after check built { check lint { run lint } }", "calls run times=2");
    plays("edit state one { prepend { run lint } }", "calls run times=1");
    let appended = shared_fork("edit state one { append { run lint } }");
    appended.wf(&["validate", "fork.kdl"]).expect(1).says("this step would not come last");
}

#[test]
fn states_placed_before_a_groups_start_come_after_its_reset() {
    let add = |name, place| format!("state {name} before={place} {{ set tries=\"tries + 1\" }}\n");
    let placed = add("x", "one") + &add("y", "one") + &add("z", "x");
    plays(
        &placed,
        "step sh exit=1; answer again; visits z x y one stuck z x y one; holds \"tries == 3\"",
    );
}

#[test]
fn a_state_is_placed_on_routes_that_a_pattern_a_group_or_a_choice_gives() {
    let again = "step sh exit=1; answer again";
    for (place, script, path) in [
        ("after=one", "", "one new two over"),
        ("before=two", "", "one new two over"),
        ("after=one:fail", again, "one new stuck one two over"),
        ("before=stuck", again, "one new stuck one two over"),
        ("after=stuck:again", again, "one stuck new one two over"),
        ("before=one", again, "new one stuck new one two over"),
    ] {
        plays(&format!("state new {place} {{ show Here. }}"), &format!("{script}\npath {path}"));
    }
}

#[test]
fn a_new_or_replaced_state_shares_in_its_group() {
    let fails = "step run exit=1; end waiting state=stuck";
    plays("state lint after=one { run lint }", fails);
    plays("state one { run lint; on done goto=two }", fails);
}

#[test]
fn a_change_to_what_a_required_state_is_made_of_draws_the_warning() {
    for (edit, what) in [
        ("edit check built when=\"tries > 0\"", "the pattern `stage`"),
        ("edit command make eval=\"'true'\"", "the command `make`"),
    ] {
        shared_fork(edit)
            .wf(&["validate", "fork.kdl"])
            .expect(0)
            .says(&format!("this changes {what}"));
    }
}
