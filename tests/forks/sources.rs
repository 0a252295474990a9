//! Workflows that take files from other git repositories.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Sandbox, assert_has, assert_lacks, code_blocks, one_state};

const SHIP: &str = r#"workflow "ship" format=1 start="write"
import "parts/roles.kdl"
type "note" schema="../schemas/note.json#/$defs/note"
state "write" {
    agent "author" text="Write." output="note" into="note"
    gate { check "it has a title" that="note.title != ''" }
    on "done" goto="finished"
    on "fail" goto="untitled"
}
state "finished" { end "success" message="{{note.title}}" }
state "untitled" { end "success" }
"#;
const SCHEMA: &str = r#"{"$defs": {"note": {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}}}"#;
const CHECK: &str = r#"check "it has a title" that="note.title != ''""#;
const BASE: &str = "flows/ship.kdl";
const FORK: &str = ".wf/workflows/ship.kdl";

fn upstream() -> Sandbox {
    let up = Sandbox::new();
    up.write(BASE, SHIP);
    up.write("flows/parts/roles.kdl", "role \"author\" prompt=\"../../prompts/author.md\"\n");
    up.write("prompts/author.md", "Be brief.\n\nBe kind.\n\nBe right.\n");
    up.write("schemas/note.json", SCHEMA);
    let scenario = "scenario \"a title is enough\" {\n step \"agent\" result=\"{title: Hi}\"\n end \"success\"\n}\n";
    up.write("flows/ship.test.kdl", scenario);
    up.commit("Add the process");
    up.git(&["tag", "-a", "-m", "First", "v1"]);
    up
}

fn source(up: &Sandbox, rev: &str, path: &str) -> String {
    format!("git+file://{}#{rev}:{path}", up.repo.display())
}

fn overlay(base: &str) -> String {
    format!("workflow \"ship\" format=1 extends=\"{base}\"\n")
}

/// A repository with a committed and pinned overlay.
fn team(up: &Sandbox, rev: &str) -> Sandbox {
    let team = Sandbox::new();
    team.write(FORK, overlay(&source(up, rev, BASE)));
    team.wf(&["upgrade"]).expect(0);
    team.commit("Share the process");
    team
}

fn edit(sandbox: &Sandbox, file: &str, from: &str, to: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(from), "no {from:?} in {text}");
    sandbox.write(file, text.replace(from, to));
}

fn weaken(up: &Sandbox) {
    edit(up, BASE, CHECK, r#"check "it is short" that="size(note.title) < 9""#);
    edit(up, "prompts/author.md", "Be brief.", "Be short.");
    up.commit("Ask for less");
}

fn pins(team: &Sandbox) -> Vec<String> {
    let entries = team.repo.join(".wf/sources").read_dir().into_iter().flatten().flatten();
    entries.map(|entry| format!(".wf/sources/{}", entry.file_name().display())).collect()
}

/// What an upgrade printed, on one line, after it has failed and changed nothing.
#[track_caller]
fn refused(team: &Sandbox, code: i32) -> String {
    team.commit("Before the upgrade");
    let output = team.wf(&["upgrade"]).expect(code);
    assert_eq!(team.git(&["status", "--porcelain"]), "");
    let text = output.stdout + &output.stderr;
    text.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ")
}

#[test]
fn the_manuals_commands_pin_a_base_that_then_works_in_a_fresh_clone_without_its_repository() {
    let (up, team) = (upstream(), Sandbox::new());
    let commands = code_blocks("docs/reference/sharing.md", "sh").remove(0);
    let url = format!("file://{}", up.repo.display());
    assert_has(&commands, &["https://example.com/team/flows.git"]);
    let commands = commands.replace("https://example.com/team/flows.git", &url);
    let mut shell = team.command("sh");
    shell.args(["-ec", &commands]).env("PATH", crate::support::path_with_wf());
    crate::support::Output::of(&mut shell).expect(0);
    assert_has(&team.read(&pins(&team)[0]), &[&up.git(&["rev-parse", "HEAD"])]);
    drop(up);

    let clone = Sandbox::without_repository();
    clone.git(&["clone", "-q", team.repo.to_str().unwrap(), "."]);
    clone.write("deep/er/file", "");
    clone.wf(&["validate", "-C", "deep/er"]).expect(0).says("1 of 1 valid");
    clone.wf(&["test"]).expect(0).says("1 inherited");
    clone.wf(&["docs"]).expect(0);
    assert_has(&clone.read("docs/workflows/ship.md"), &["it has a title"]);
    let agent =
        clone.replay("agent.json", json!([{ "role": "author", "output": { "title": "Offline" } }]));
    clone.wf(&["run", "ship", "--agent", &agent]).expect(0).says("Offline");
}

#[test]
fn only_an_upgrade_fetches_and_a_dry_one_writes_nothing() {
    let (up, team) = (upstream(), Sandbox::new());
    let base = source(&up, "main", BASE);
    team.wf(&["fork", &base, "--copy"]).expect(2).says("first run `wf upgrade ");
    team.wf(&["fork", &base, "--to", "yaml"]).expect(0).says("wf upgrade");
    team.wf(&["upgrade", "--dry-run"]).expect(0).says("is new, at");
    team.wf(&["validate"]).expect(1).says("run `wf upgrade` to fetch it");
    team.wf(&["run", "ship"]).expect(2).says("run `wf upgrade` to fetch it");
    assert_eq!(pins(&team), [""; 0]);
    team.wf(&["upgrade"]).expect(0);
    team.wf(&["validate"]).expect(0);
}

#[test]
fn a_branch_moves_only_at_an_upgrade_which_shows_the_weaker_first() {
    let up = upstream();
    let team = team(&up, "main");
    team.wf(&["upgrade"]).expect(0).says("is still at").says("is up to date");
    assert_eq!(team.git(&["status", "--porcelain"]), "");
    weaken(&up);
    up.commit("And one more");
    team.wf(&["diff", "ship", "--rev", "HEAD"]).expect(0).says("the same process");

    let shown = team.wf(&["upgrade"]).expect(0).stdout;
    let at = |text: &str| shown.find(text).unwrap_or_else(|| panic!("no {text} in {shown}"));
    assert!(at("`it has a title` is gone") < at("+Be short."));
    assert_eq!(shown.matches("`it has a title` is gone").count(), 1);
    team.wf(&["diff", "ship", "--rev", "HEAD", "--fail-if-weaker"])
        .expect(1)
        .says("it has a title");
    team.wf(&["validate", "--changed", &pins(&team)[0]]).expect(0).says("1 of 1 valid");
}

#[test]
fn imports_calls_and_further_sources_are_pinned_and_a_new_revision_is_compared_with_the_old() {
    let (up, middle, team) = (upstream(), Sandbox::new(), Sandbox::new());
    let call = |rev: &str| one_state("", &format!("call \"{}\"", source(&up, rev, BASE)));
    middle.write("call.kdl", call("v1"));
    middle.write("inputs.yaml", "inputs:\n  name: {type: string, default: a}\n");
    middle.commit("Add a caller");
    let import = format!("import \"{}\"", source(&middle, "main", "inputs.yaml"));
    let steps = format!("call \"{}\"\nshow \"{{{{name}}}}\"", source(&middle, "main", "call.kdl"));
    team.write("ci/flow.kdl", one_state(&import, &steps));
    team.wf(&["upgrade", "-C", "ci", "flow.kdl"]).expect(0);
    team.wf(&["test", "ci/flow.kdl"]).expect(0).says("a title is enough");

    weaken(&up);
    up.git(&["tag", "v2"]);
    middle.write("call.kdl", call("v2"));
    middle.commit("Take the second");
    let report = team.wf(&["upgrade", "--json"]).expect(0).json();
    let first = &report["forks"][0]["differences"][0];
    assert_eq!([&first["weight"], &first["workflow"]], ["weaker", "ship"]);
    let dropped = report["sources"].as_array().unwrap().iter().find(|it| it["after"].is_null());
    assert_eq!(dropped.unwrap()["rev"], "v1");
    assert_eq!(pins(&team).len(), 2);
    team.wf(&["validate"]).expect(0);
}

#[test]
fn a_callee_is_compared_also_when_its_caller_fits_only_one_of_its_versions() {
    let (up, team) = (upstream(), Sandbox::new());
    let call = |with| one_state("", &format!("call \"{}\" {with}", source(&up, "main", BASE)));
    team.write("flow.kdl", call(""));
    team.wf(&["upgrade"]).expect(0).says("is valid with the new sources");
    edit(&up, BASE, "\nimport", "\ninput \"topic\" type=\"string\"\nimport");
    edit(&up, BASE, "Write.", "Write on {{topic}}.");
    weaken(&up);
    assert_has(&refused(&team, 1), &["`it has a title` is gone", "this call gives no `topic`"]);
    team.write("flow.kdl", call("{ with topic=\"'cats'\" }"));
    team.wf(&["upgrade"]).expect(0).says("`it has a title` is gone");
}

#[test]
fn upgrading_one_workflow_takes_along_those_that_share_its_source_and_no_others() {
    let (up, other) = (upstream(), upstream());
    let team = team(&up, "main");
    up.write("extra.kdl", one_state("", ""));
    up.commit("Add another");
    let call = |up, path| one_state("", &format!("call \"{}\"", source(up, "main", path)));
    team.write("shares.kdl", call(&up, "extra.kdl"));
    team.write("apart.kdl", call(&other, BASE));
    team.wf(&["upgrade"]).expect(0);
    drop(other);
    weaken(&up);
    team.wf(&["upgrade", "shares.kdl"]).expect(0).says("`it has a title` is gone");
    team.wf(&["validate"]).expect(0).says("3 of 3 valid");
}

#[test]
fn a_moved_tag_and_a_rewritten_branch_are_taken_only_when_asked() {
    for (rev, reason) in [("v1", "has moved from"), ("main", "was rewritten")] {
        let up = upstream();
        let (team, pinned) = (team(&up, rev), up.git(&["rev-parse", "HEAD"]));
        up.git(&["commit", "-q", "--amend", "-m", "Say it again"]);
        weaken(&up);
        up.git(&["tag", "-f", "v1"]);
        assert_has(&refused(&team, 2), &[reason, "--allow-rewritten", &pinned]);
        team.wf(&["upgrade", "--allow-rewritten"]).expect(0).says("`it has a title` is gone");
    }
}

#[test]
fn a_commit_stays_where_it_is() {
    let up = upstream();
    let first = up.git(&["rev-parse", "HEAD"]);
    weaken(&up);
    let team = team(&up, &first);
    assert_has(&team.read(&pins(&team)[0]), &["Be brief."]);
    team.write(FORK, overlay(&source(&up, &"1".repeat(40), BASE)));
    assert_has(&refused(&team, 2), &["has no branch, tag or commit"]);
}

#[test]
fn what_is_gone_is_named_and_the_pin_keeps_working() {
    let up = upstream();
    let team = team(&up, "main");
    up.git(&["rm", "-q", "prompts/author.md"]);
    up.commit("Lose the prompt");
    assert_has(&refused(&team, 2), &["has no file `prompts/author.md`"]);
    up.git(&["mv", BASE, "moved.kdl"]);
    up.commit("Move the base");
    assert_has(&refused(&team, 2), &["has no file `flows/ship.kdl`", "write its new path"]);
    up.git(&["branch", "-m", "trunk"]);
    assert_has(&refused(&team, 2), &["has no branch, tag or commit `main`"]);
    drop(up);
    assert_has(&refused(&team, 2), &["cannot be fetched", "git ls-remote file://"]);
    team.wf(&["validate"]).expect(0);
}

#[test]
fn a_source_that_breaks_its_user_is_pinned_only_once_that_is_mended() {
    let up = upstream();
    let team = team(&up, "main");
    team.write(FORK, team.read(FORK) + "edit check \"it has a title\" message=\"Name it.\"\n");
    weaken(&up);
    assert_has(&refused(&team, 1), &["is gone", "bad-anchor", "Nothing was written"]);
    team.wf(&["validate"]).expect(0);
    edit(&team, FORK, "it has a title", "it is short");
    team.wf(&["upgrade"]).expect(0).says("`it has a title` is gone");
    team.wf(&["validate"]).expect(0);

    up.write(BASE, SHIP.replace("goto=\"untitled\"", "goto=\"nowhere\""));
    up.commit("Break the base");
    assert_has(&refused(&team, 2), &["there is no state `nowhere`"]);
}

#[test]
fn a_pin_that_was_edited_is_refused_but_one_that_was_reformatted_is_not() {
    let up = upstream();
    let team = team(&up, "v1");
    let pin = pins(&team).remove(0);
    team.write(&pin, team.read(&pin).replace('\n', "\r\n\t"));
    team.wf(&["validate"]).expect(0);
    edit(&team, &pin, "Be kind.", "Be blunt.");
    team.wf(&["validate", "--changed", &pin]).expect(1).says("restore it from git");
    assert_has(&refused(&team, 2), &[&format!("`{pin}` was changed")]);
    fs::remove_file(team.repo.join(&pin)).unwrap();
    team.wf(&["upgrade"]).expect(0);
    team.wf(&["validate"]).expect(0);
}

#[test]
fn a_fetched_file_names_nothing_outside_its_repository() {
    let (up, team) = (upstream(), Sandbox::new());
    let private = up.write_outside("private.md", "Not for sharing");
    symlink(&private, up.repo.join("absolute.md")).unwrap();
    symlink("../outside", up.repo.join("up")).unwrap();
    symlink("prompts", up.repo.join("inner")).unwrap();
    let with_prompt = |prompt: &str| {
        up.write("w.kdl", one_state("role \"r\"", &format!("agent \"r\" prompt=\"{prompt}\"")));
        up.commit("Name a prompt");
    };
    team.write(FORK, overlay(&source(&up, "main", "w.kdl")));
    for (prompt, reason) in [
        (private.as_str(), "is not a file inside"),
        ("../outside/private.md", "is not a file inside"),
        (".git/config", "is not a file inside"),
        ("absolute.md", "leads out of its repository"),
        ("up/private.md", "leads out of its repository"),
    ] {
        with_prompt(prompt);
        assert_has(&refused(&team, 2), &[reason]);
    }
    with_prompt("inner/author.md");
    team.wf(&["upgrade"]).expect(0);
    assert_has(&team.read(&pins(&team)[0]), &["Be kind."]);
}

#[test]
fn a_wrong_address_is_refused_before_git_sees_it_and_a_login_is_never_shown() {
    let team = Sandbox::new();
    for (name, reason) in [
        ("git+file://me:s3cret@/flows#v1:w.kdl", "cannot hold a login"),
        ("git+file:///flows?token=s3cret#v1:w.kdl", "cannot hold a login"),
        ("git+file://me:s3cret@/flows", "has the form"),
        ("git+ext::true#v1:w.kdl", "a source's URL is"),
        ("git+--version#v1:w.kdl", "a source's URL is"),
        ("git+file:///flows#--all:w.kdl", "a source's revision is"),
        ("git+file:///flows#v1:../w.kdl", "is not a file inside"),
    ] {
        team.write(FORK, overlay(name));
        let mut printed = vec![refused(&team, 1), team.wf(&["validate"]).expect(1).stdout];
        for command in ["upgrade", "fork", "validate", "diff", "run"] {
            printed.push(team.wf(&[command, name]).expect(2).stderr);
        }
        for text in printed {
            assert_has(&text, &[reason]);
            assert_lacks(&text, &["s3cret"]);
        }
    }
}

#[test]
fn sources_are_limited_in_size_and_number() {
    let (up, team) = (upstream(), Sandbox::new());
    team.write(FORK, overlay(&source(&up, "main", BASE)));
    up.write("prompts/author.md", "a".repeat(16 << 20));
    up.commit("Say much");
    assert_has(&refused(&team, 2), &["more than 16 MiB"]);

    let up = Sandbox::new();
    up.write("w.kdl", one_state("", ""));
    up.commit("Add a small one");
    let call = |number| {
        up.git(&["tag", &format!("t{number}")]);
        format!("call \"{}\"\n", source(&up, &format!("t{number}"), "w.kdl"))
    };
    let calls: Vec<String> = (0..33).map(call).collect();
    team.write(FORK, one_state("", &calls.concat()));
    assert_has(&refused(&team, 2), &["more than 32 sources"]);
    team.write(FORK, one_state("", &calls[1..].concat()));
    team.wf(&["upgrade"]).expect(0);
}

#[test]
fn a_waiting_run_keeps_the_commit_that_it_started_with() {
    let (up, team) = (Sandbox::new(), Sandbox::new());
    let asks = |word: &str| {
        let ask = "state \"s\" { ask \"Go?\" { choice \"go\" goto=\"e\" } }";
        let end = format!("state \"e\" {{ end \"success\" message=\"{word}\" }}");
        up.write("w.kdl", format!("workflow \"w\" format=1 start=\"s\"\n{ask}\n{end}\n"));
        up.commit(word);
        team.wf(&["upgrade"]).expect(0);
    };
    team.write(FORK, overlay(&source(&up, "main", "w.kdl")));
    asks("Earlier words");
    team.wf(&["run", "ship"]).expect(3);
    asks("Later words");
    let run = team.wf(&["status", "--json"]).json();
    team.wf(&["answer", run["id"].as_str().unwrap(), "go"])
        .expect(0)
        .says("Earlier words")
        .says("since the run began");
}

#[test]
fn a_fetched_workflow_can_be_copied_and_the_copy_merges_what_its_branch_brings() {
    let (up, team) = (upstream(), Sandbox::new());
    let base = source(&up, "main", BASE);
    team.wf(&["upgrade", &base]).expect(0);
    team.wf(&["fork", &base, "--copy"]).expect(0);
    team.wf(&["test"]).expect(0).says("a title is enough");
    edit(&team, ".wf/prompts/author.md", "Be right.", "Be exact.");
    weaken(&up);
    team.wf(&["upgrade"]).expect(0).says("`it has a title` is gone");
    assert_eq!(team.read(".wf/prompts/author.md"), "Be short.\n\nBe kind.\n\nBe exact.\n");
    assert!(team.exists(".wf/workflows/ship.test.kdl"));

    up.write("config.kdl", "");
    edit(&up, "flows/parts/roles.kdl", "prompts/author.md", "config.kdl");
    up.commit("Name a file that would be the team's settings");
    assert_has(&refused(&team, 2), &["would write to `.wf/config.kdl`"]);
}
