//! Confinement on macOS, which has never been tried on a Mac.

use std::path::PathBuf;

use super::Rules;

#[cfg(not(target_os = "linux"))]
const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// What this machine enforces, or why it cannot.
#[cfg(not(target_os = "linux"))]
pub(crate) fn enforcement() -> Result<&'static str, &'static str> {
    match std::path::Path::new(PROGRAM).exists() {
        true => Ok("Seatbelt limits what steps read and write; wf's profile is untried"),
        false => Err("it takes Linux with Landlock, or macOS with sandbox-exec"),
    }
}

/// The words to put before the program.
#[cfg(not(target_os = "linux"))]
pub(crate) fn restrict(sandbox: &super::Sandbox) -> std::io::Result<Vec<std::ffi::OsString>> {
    let words = |rules| [PROGRAM.into(), "-p".into(), profile(rules).into(), "--".into()];
    Ok(sandbox.rules.iter().flat_map(words).collect())
}

/// The last line that matches counts, so deeper paths come later, and an allowance after a refusal.
fn profile(rules: &Rules) -> String {
    let kinds: [(&[PathBuf], &str); 4] = [
        (&rules.unreadable, "deny file-read-data file-write*"),
        (&rules.unwritable, "deny file-write*"),
        (&rules.readable, "allow file-read-data"),
        (&rules.writable, "allow file-read-data file-write*"),
    ];
    let mut lines: Vec<(&PathBuf, &str)> =
        kinds.iter().flat_map(|(paths, verb)| paths.iter().map(|path| (path, *verb))).collect();
    lines.sort_by_key(|(path, _)| path.iter().count());
    let line = |(path, verb): (&PathBuf, &str)| {
        let path = path.to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#);
        format!("({verb} (subpath \"{path}\"))\n")
    };
    let start = "(version 1)\n(allow default)\n(deny file-write*)\n".to_owned();
    start + &lines.into_iter().map(line).collect::<String>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_puts_each_exception_after_its_rule_and_quotes_paths() {
        let paths = |paths: &[&str]| paths.iter().map(PathBuf::from).collect();
        let rules = Rules {
            unreadable: paths(&["/Users/me/.ssh", r#"/Users/me/a "b" \c"#]),
            readable: paths(&[r#"/Users/me/a "b" \c/.git/objects"#]),
            writable: paths(&["/Users/me/ws/tree", "/Users/me"]),
            unwritable: paths(&["/Users/me/.gitconfig"]),
            checkout: None,
        };
        let expected = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-read-data file-write* (subpath "/Users/me"))
(deny file-read-data file-write* (subpath "/Users/me/.ssh"))
(deny file-read-data file-write* (subpath "/Users/me/a \"b\" \\c"))
(deny file-write* (subpath "/Users/me/.gitconfig"))
(allow file-read-data file-write* (subpath "/Users/me/ws/tree"))
(allow file-read-data (subpath "/Users/me/a \"b\" \\c/.git/objects"))
"#;
        assert_eq!(profile(&rules), expected);
    }
}
