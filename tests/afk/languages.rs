//! Real projects with their real test commands.

use std::path::PathBuf;

use serde_json::json;

use crate::afk::project::*;
use crate::support::assert_has;

const RED: &str = "the tests fail without the production change";

const LIB: &str = "pub fn double(n: i32) -> i32 {
    n * 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn doubles() {
        assert_eq!(super::double(2), 4);
    }
}
";

const TRIPLE: &str = "pub fn triple(n: i32) -> i32 {\n    n * 3\n}\n\n";

/// Has a worker's call write these files, with the log and the report of an honest one.
fn writes(project: &Project, call: &str, files: &[(&str, &str)]) {
    let mut script = String::new();
    for (path, contents) in files {
        let source = project.write_outside(&format!("{call}/{path}"), contents);
        script += &format!("cat '{source}' >{path}; log_slice '\"{path}\"'; ");
    }
    project.script(call, &(script + "report"));
}

/// The sandbox clears the environment, and a tool's version manager needs to find its own home.
fn with_tool_home(variable: &str, folder: &str, command: &str) -> String {
    let default = || PathBuf::from(std::env::var_os("HOME").unwrap_or_default()).join(folder);
    let home = std::env::var_os(variable).map_or_else(default, PathBuf::from);
    format!("{variable}='{}' {command}", home.display())
}

fn rust_crate() -> Project {
    let project = Project::new();
    project.git(&["rm", "-rq", "src", "tests"]);
    project.write("Cargo.toml", "[package]\nname = \"sample\"\nedition = \"2021\"\n[workspace]\n");
    project.write(".gitignore", "/target\n/Cargo.lock\n");
    project.write("src/lib.rs", LIB);
    project.commit("Become a crate");
    let toolchain = option_env!("RUSTUP_TOOLCHAIN").unwrap_or_default();
    let cargo = format!("RUSTUP_TOOLCHAIN='{toolchain}' '{}' test --lib --offline", env!("CARGO"));
    let cargo = with_tool_home("RUSTUP_HOME", ".rustup", &cargo);
    project.suite(&cargo);
    project.plan(json!({
        "implementation_files": ["src/*.rs"],
        "test_files": [],
        "inline_test_files": ["src/*.rs"],
        "test_command": cargo,
    }));
    project
}

fn with_test(source: &str, name: &str, body: &str) -> String {
    let test =
        format!("mod tests {{\n    #[test]\n    fn {name}() {{\n        {body};\n    }}\n\n");
    source.replace("mod tests {\n", &test)
}

fn module(code: &str, assertion: &str) -> String {
    format!(
        "{code}#[cfg(test)]\nmod tests {{\n    #[test]\n    fn works() {{\n        {assertion};\n    }}\n}}\n"
    )
}

#[test]
fn a_rust_crate_with_inline_tests_goes_through_a_fix_round() {
    let project = rust_crate();
    let first = with_test(&format!("{TRIPLE}{LIB}"), "triples", "assert_eq!(super::triple(2), 6)");
    let saturates = "assert_eq!(super::triple(i32::MAX), i32::MAX)";
    let fixed = with_test(&first.replace("n * 3", "n.saturating_mul(3)"), "saturates", saturates);
    writes(&project, "worker-1", &[("src/lib.rs", &first)]);
    writes(&project, "worker-2", &[("src/lib.rs", &fixed)]);
    let cited =
        json!({ "evidence": evidence("src/lib.rs", 2, "", ""), "fix_files": ["src/lib.rs"] });
    project.finds("correctness-1", &[finding_with("overflow", cited)]);
    project.run(&["--set", "max_reworks=0"], SUCCESS);

    assert_eq!(project.git(&["show", "HEAD:src/lib.rs"]), fixed.trim_end());
    let reds = ["cannot find function `triple`", "tests::saturates"];
    assert_has(&project.section("tdd-log.md", "As wf saw it"), &reds);
}

#[test]
fn a_new_rust_module_is_red_by_its_own_tests() {
    let project = rust_crate();
    let (lib, new) =
        (format!("pub mod more;\n\n{LIB}"), module(TRIPLE, "assert_eq!(super::triple(2), 6)"));
    writes(&project, "worker-1", &[("src/lib.rs", &lib), ("src/more.rs", &new)]);
    project.run(&["--set", "max_reworks=0"], SUCCESS);
    assert_has(&project.section("tdd-log.md", "As wf saw it"), &["cannot find function `triple`"]);
}

#[test]
fn an_inline_test_that_is_ignored_or_deleted_still_guards_the_old_behaviour() {
    let broken = format!("{TRIPLE}{}", LIB.replace("n * 2", "n + 1"));
    let ignored = broken.replace("    #[test]\n", "    #[test]\n    #[ignore]\n");
    let deleted = broken.replace("        assert_eq!(super::double(2), 4);\n", "");
    for source in [ignored, deleted] {
        let project = rust_crate();
        let source = with_test(&source, "triples", "assert_eq!(super::triple(2), 6)");
        writes(&project, "worker-1", &[("src/lib.rs", &source)]);
        let run = project.refuses("exit 1", &["the old tests pass, or what changed is declared"]);
        assert_has(details(&run), &["tests::doubles"]);
    }
}

#[test]
fn rust_work_with_no_inline_test_or_a_vacuous_one_is_not_reviewed() {
    let with_module = format!("pub mod more;\n\n{LIB}");
    let vacuous = with_test(&format!("{TRIPLE}{LIB}"), "passes", "assert_eq!(6, 6)");
    let vacuous_module = module(TRIPLE, "assert_eq!(6, 6)");
    let vacuous_beside = with_test(&with_module, "passes", "assert_eq!(6, 6)");
    let untested = format!("{TRIPLE}{LIB}");
    let bare = TRIPLE.trim_end();
    for (files, failed) in [
        (&[("src/lib.rs", untested.as_str())][..], "a test changed"),
        (&[("src/lib.rs", &vacuous)], RED),
        (&[("src/lib.rs", &with_module), ("src/more.rs", bare)], "a test changed"),
        (&[("src/lib.rs", &with_module), ("src/more.rs", &vacuous_module)], RED),
        (&[("src/lib.rs", &vacuous_beside), ("src/more.rs", bare)], RED),
    ] {
        let project = rust_crate();
        writes(&project, "worker-1", files);
        project.refuses("exit 1", &[failed]);
    }
}

#[test]
fn a_rust_fix_that_only_adds_an_inline_test_needs_no_red() {
    let project = rust_crate();
    let first = with_test(&format!("{TRIPLE}{LIB}"), "triples", "assert_eq!(super::triple(2), 6)");
    let tested = with_test(&first, "keeps_zero", "assert_eq!(super::triple(0), 0)");
    writes(&project, "worker-1", &[("src/lib.rs", &first)]);
    writes(&project, "worker-2", &[("src/lib.rs", &tested)]);
    let cited =
        json!({ "evidence": evidence("src/lib.rs", 2, "", ""), "fix_files": ["src/lib.rs"] });
    project.finds("consistency-1", &[finding_with("zero is untested", cited)]);
    project.run(&["--set", "max_reworks=0"], SUCCESS);
    assert_has(&project.git(&["show", "HEAD:src/lib.rs"]), &["keeps_zero"]);
}

#[test]
fn a_python_package_is_built_after_a_vacuous_test_is_sent_back() {
    let project = Project::new();
    project.git(&["rm", "-rq", "src", "tests"]);
    project.write("sample/__init__.py", "SIZE = 1\n");
    project.write("tests/__init__.py", "");
    project.write(".gitignore", "__pycache__/\n");
    project.commit("Become a package");
    let unittest = with_tool_home("PYENV_ROOT", ".pyenv", "python3 -m unittest");
    // From Python 3.12 on, 5 means that there are no tests.
    project.suite(&format!("{unittest} || [ $? = 5 ]"));
    project.plan(json!({ "implementation_files": ["sample/**"], "test_command": unittest }));
    let test = |value: &str| {
        let class = "class Size(unittest.TestCase):\n    def test_size(self):";
        format!("import sample, unittest\n{class}\n        self.assertEqual({value}, 2)\n")
    };
    let code = ("sample/__init__.py", "SIZE = 2\n");
    writes(&project, "worker-1", &[code, ("tests/test_size.py", &test("2"))]);
    writes(&project, "worker-2", &[("tests/test_size.py", &test("sample.SIZE"))]);
    project.run(&[], SUCCESS);

    assert_eq!(project.failed_checks(), [RED]);
    assert_has(&project.section("tdd-log.md", "As wf saw it"), &["AssertionError: 1 != 2"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
