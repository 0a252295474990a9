//! `files`, `read` and `write`.

use serde_json::json;

use crate::engine::commands::steps;

#[test]
fn files_lists_the_disk_or_a_snapshot_sorted() {
    let sandbox = steps(
        "",
        r#"files "notes/*.md" into="disk"
        files from="['**/*.md']" at="'HEAD'" into="committed"
        sh "true""#,
    );
    sandbox.write(".gitignore", "notes/a.md\n");
    for name in ["notes/b.md", "notes/a.md", "notes/deep/c.md", "notes/d.txt"] {
        sandbox.write(name, "");
    }
    assert_eq!(
        sandbox.vars(),
        json!({"disk": ["notes/a.md", "notes/b.md"], "committed": ["README.md"]})
    );
}

#[test]
fn read_gives_clean_text_from_the_disk_or_a_snapshot() {
    let sandbox = steps(
        "",
        r#"read "README.md" into="now"
        read "README.md" at="'HEAD'" into="before"
        read "absent" into="absent"
        read "v.json" output="verdict" into="data""#,
    );
    sandbox.write("README.md", "\u{feff}one\r\ntwo\r\n");
    sandbox.write("v.json", "\u{feff}{\"ok\": true}\r\n");
    let vars = sandbox.vars();
    assert_eq!(vars["now"], json!({"exists": true, "text": "one\ntwo\n"}));
    assert_eq!(vars["before"], json!({"exists": true, "text": "# Sample\n"}));
    assert_eq!(vars["absent"], json!({"exists": false, "text": ""}));
    assert_eq!(vars["data"]["ok"], true);
}

#[test]
fn reading_json_that_is_missing_or_invalid_fails() {
    for (file, why) in [("absent", "does not exist"), ("README.md", "not JSON")] {
        steps("", &format!(r#"read "{file}" output="verdict" into="x""#))
            .run(&[])
            .expect(1)
            .says(why);
    }
}

#[test]
fn write_replaces_appends_and_never_overwrites_in_create_mode() {
    let sandbox = steps(
        "",
        r#"write "README.md" text="new"
        write "logs/{{run.id}}/log" template="line.md" mode="append"
        write "logs/{{run.id}}/log" text="two\n" mode="append"
        write "once" text="kept" mode="create"
        write "once" text="kept" mode="create"
        write "reached" text=""
        write "once" text="kept, and more" mode="create""#,
    );
    sandbox.write_outside("line.md", "one of {{run.id}}\n");
    sandbox.run(&[]).expect(1).says("already holds other text");
    let texts = ["README.md", "logs/r/log", "once", "reached"].map(|file| sandbox.read(file));
    assert_eq!(texts, ["new", "one of r\ntwo\n", "kept", ""]);
}
