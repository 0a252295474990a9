//! Telling a failed step which path it was refused. The system does not say, so its output is read.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{Rules, Sandbox, real};

static REFUSED: LazyLock<Regex> = LazyLock::new(|| {
    let signs = "(?i)permission denied|EACCES|operation not permitted|read-only file system";
    Regex::new(signs).expect("the pattern is valid")
});
static MOUNTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)resource busy|cross-device link").expect("the pattern is valid")
});
/// How a shell starts a message about a line of a script.
static SCRIPT_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^/[^:\n]+: (line )?\d+:").expect("the pattern is valid"));
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let quoted_or_bare = r#"['"`‘](/[^'"`’\n]+)['"`’]|(?:^|[\s(=])(/[^\s:'"`,)]+)"#;
    Regex::new(quoted_or_bare).expect("the pattern is valid")
});

impl Sandbox {
    /// What to tell the person about a step that failed with this output, if the rules may be why.
    pub fn advice(&self, output: &str) -> Option<String> {
        let has_overlays = self.mounts.as_ref().is_some_and(|it| !it.overlays.is_empty());
        if has_overlays && MOUNTED.is_match(output) {
            return Some(
                "wf: a large ignored folder shows through from your checkout, and cannot be removed, \
                 nor the folders in it renamed. With WF_NAMESPACES=off, a run or a resume gets a copy."
                    .into(),
            );
        }
        let rules = self.rules.as_ref()?;
        let output = SCRIPT_LINE.replace_all(output, "");
        let lines: Vec<&str> = output.lines().collect();
        let at = lines.iter().rposition(|line| REFUSED.is_match(line))?;
        // A program tends to name itself first, and some give the path above the cause.
        let named =
            lines[at.saturating_sub(3)..=at].iter().flat_map(|line| PATH.captures_iter(line));
        let paths: Vec<_> = named.filter_map(|found| found.get(1).or(found.get(2))).collect();
        let mut paths = paths.iter().rev().map(|path| self.outside(Path::new(path.as_str())));
        let is_program = |path: &Path| path.parent().is_some_and(|it| it.ends_with("bin"));
        let refused =
            paths.find(|it| !rules.may_read(it) || !rules.may_write(it) && !is_program(it));
        Some(match refused {
            Some(path) => explain(rules, &path),
            None => "wf: this step is confined. If it needs to write outside its workspace, add \
                     that path to the setting `may-write`."
                .into(),
        })
    }

    /// The file that the step means by `path`.
    fn outside(&self, path: &Path) -> PathBuf {
        let mounts = self.mounts.as_ref();
        let inside =
            mounts.and_then(|it| Some(it.workspace.join(path.strip_prefix(&it.checkout).ok()?)));
        inside.unwrap_or_else(|| real(path))
    }
}

fn explain(rules: &Rules, path: &Path) -> String {
    let shown = path.display();
    if rules.checkout.as_ref().is_some_and(|checkout| path.starts_with(checkout)) {
        format!(
            "wf: {shown} is in your checkout, which is closed to a step. If an install points \
             there, have the setting `setup` repeat that install in the workspace."
        )
    } else if path.starts_with(super::state_folder()) {
        format!("wf: this step may not write {shown}: its role is read-only, or that is wf's own.")
    } else {
        // What `may-write` names is made as a folder if it is missing.
        let what =
            if path.exists() { "it" } else { "its folder, or once it exists the path itself," };
        let verb = if rules.may_read(path) { "write" } else { "use" };
        format!(
            "wf: this step is confined, and may not {verb} {shown}. To allow that, add {what} \
             to the setting `may-write`."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_refused_path_is_found_in_the_words_of_common_programs() {
        let rules = Rules {
            unreadable: vec!["/no/home/.ssh".into(), "/no/checkout".into()],
            writable: vec!["/no/workspace".into()],
            checkout: Some("/no/checkout".into()),
            ..Rules::default()
        };
        let sandbox = Sandbox { rules: Some(rules), ..Sandbox::default() };
        for (output, expected) in [
            (
                "/bin/sh: 1: cannot create /no/home/.bashrc: Permission denied",
                "write /no/home/.bashrc.",
            ),
            ("PermissionError: [Errno 13] Permission denied: '/no/a b/c'", "write /no/a b/c."),
            ("cat: /no/home/.ssh/id: Permission denied", "use /no/home/.ssh/id."),
            (
                "error: failed to open `/no/x`\n\nCaused by:\n  Permission denied (os error 13)",
                "write /no/x.",
            ),
            ("Error: EACCES: permission denied, open '/no/checkout/a.js'", "the setting `setup`"),
            ("/no/agent: 2: cannot create ../f: Permission denied", "If it needs to write outside"),
            ("/bin/sh: 1: /no/workspace/x: Permission denied", "If it needs to write outside"),
        ] {
            let advice = sandbox.advice(output).unwrap();
            assert!(advice.contains(expected), "{output}\n{advice}");
        }
        assert_eq!(sandbox.advice("/no/home/x: No such file or directory"), None);
    }
}
