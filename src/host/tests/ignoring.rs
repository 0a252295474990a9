use super::Fixture;
use crate::host::scope::Changes;

#[test]
fn new_ignore_rules_hide_no_stray() {
    let cases: &[(&str, &[&str])] = &[
        ("echo x >> .gitignore; touch x", &["x"]),
        ("echo x/ >> .gitignore; mkdir -p x/y; touch x/y/z", &["x/y/z"]),
        ("mkdir -p .git/info; echo x >> .git/info/exclude; touch x", &["x"]),
        ("echo x > ../rules; git config core.excludesFile ../rules; touch x", &["x"]),
        ("mkdir n; echo '*' > n/.gitignore; touch n/x", &["n/.gitignore", "n/x"]),
        (
            "echo '*' > docs/.gitignore; touch docs/CACHEDIR.TAG",
            &["docs/.gitignore", "docs/CACHEDIR.TAG"],
        ),
    ];
    for (script, out_of_scope) in cases {
        let f = Fixture::new("");
        assert_eq!(f.step(&[".gitignore"], script).out_of_scope, *out_of_scope, "{script}");
        assert!(!out_of_scope.iter().any(|name| f.has(name)), "{script}");
    }
}

#[test]
fn an_untracked_file_is_still_watched_once_the_agent_ignores_it() {
    let f = Fixture::new("echo mine > notes");
    let changes = f.step(&[".gitignore"], "echo notes >> .gitignore; echo x > notes");
    assert_eq!(changes.out_of_scope, ["notes"]);
    assert_eq!(f.read("notes"), "mine\n");
}

#[test]
fn what_was_ignored_is_left_alone_when_the_agent_unignores_it() {
    let f = Fixture::new(
        "mkdir target own; touch target/old .env own/x; echo '*' > own/.gitignore
         mkdir -p .git/info; echo local > .git/info/exclude
         echo global > ../rules; git config core.excludesFile ../rules",
    );
    let changes = f.step(
        &[],
        "rm .gitignore .git/info/exclude ../rules; touch target/new own/y src/.env local global
         git add .",
    );
    assert_eq!(changes.out_of_scope, [".gitignore"]);
    for name in ["target/old", "target/new", ".env", "src/.env", "own/y", "local", "global"] {
        assert!(f.has(name), "{name}");
    }
}

#[test]
fn exceptions_in_the_old_rules_count() {
    let f = Fixture::new(r"printf 'out/*\n!out/kept\n' >> .gitignore");
    let changes =
        f.step(&[".gitignore"], "echo out >> .gitignore; mkdir out; touch out/a out/kept");
    assert_eq!(changes.out_of_scope, ["out/kept"]);
}

#[test]
fn a_tools_folder_that_ignores_itself_is_no_change() {
    let cache = |name: &str| {
        format!(
            "mkdir -p {name}/v; echo '*' > {name}/.gitignore; touch {name}/CACHEDIR.TAG {name}/v/x"
        )
    };
    let f = Fixture::new(&cache(".old"));
    let script =
        [cache("src/.new"), cache("venv"), cache("target"), "touch .old/y".into()].join("\n");
    assert_eq!(f.step(&[], &script), Changes::default());
    assert!(f.has("src/.new") && f.has("venv/v/x") && f.has(".old/y") && f.has("target/v/x"));
}
