//! Sets of work-tree paths, as write scopes, hidden files and the `files` step name them.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

const SPECIAL: [char; 8] = ['!', '*', '?', '[', ']', '{', '}', '\\'];

/// Patterns over paths relative to the work tree. A pattern also matches the path that it spells
/// out, and all that lies under it, so `app/[id].tsx` and `src/` mean what people expect.
/// One that starts with `!` takes paths away from what the others match.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub(crate) struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
    except: Option<Box<Globs>>,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let given = Vec::from_iter(patterns);
        let all = given.iter().map(AsRef::as_ref);
        let except = Self::without_exceptions(all.clone().filter_map(|it| it.strip_prefix('!')));
        let matched = Self::without_exceptions(all.filter(|it| !it.starts_with('!')));
        Self { except: (!except.is_empty()).then(|| Box::new(except)), ..matched }
    }

    fn without_exceptions<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        let patterns: Vec<String> = patterns.filter_map(normalize).collect();
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.iter().filter(|pattern| pattern.contains(SPECIAL)) {
            // A pattern that is no valid glob still matches as a plain path.
            if let Ok(glob) = build(pattern) {
                set.add(glob);
            }
        }
        Self { patterns, set: set.build().unwrap_or_default(), except: None }
    }

    /// Why a pattern in a spec cannot match what its author meant.
    pub fn error_in(pattern: &str) -> Option<String> {
        let pattern = pattern.strip_prefix('!').unwrap_or(pattern);
        if pattern.starts_with('/') || pattern.split('/').any(|part| part == "..") {
            let reason = "a pattern is relative to the root of the work tree, and stays inside it";
            return Some(reason.into());
        }
        build(pattern).err().map(|error| error.kind().to_string())
    }

    /// `text` as a pattern that matches only itself.
    pub fn escape(text: &str) -> String {
        let escaped = |c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c]);
        text.chars().flat_map(escaped).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn patterns(&self) -> Vec<String> {
        let except = self.except.iter().flat_map(|except| &except.patterns);
        let except = except.map(|pattern| format!("!{pattern}"));
        self.patterns.iter().cloned().chain(except.filter(|_| !self.is_empty())).collect()
    }

    pub fn matches(&self, path: &str) -> bool {
        let is_prefix = |pattern: &String| {
            path.strip_prefix(pattern.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let is_excepted = self.except.as_ref().is_some_and(|except| except.matches(path));
        !is_excepted && (self.patterns.iter().any(is_prefix) || self.set.is_match(path))
    }

    /// The file or folder that each pattern starts with, where a walk can begin. The root is `""`.
    pub fn roots(&self) -> Vec<String> {
        let root = |pattern: &String| {
            let plain: Vec<&str> =
                pattern.split('/').take_while(|part| !part.contains(SPECIAL)).collect();
            plain.join("/")
        };
        BTreeSet::from_iter(self.patterns.iter().map(root)).into_iter().collect()
    }
}

fn build(pattern: &str) -> Result<globset::Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build()
}

fn normalize(pattern: &str) -> Option<String> {
    let parts: Vec<&str> = pattern.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let inside = !parts.is_empty() && !pattern.starts_with('/');
    inside.then(|| parts.join("/"))
}

impl From<Vec<String>> for Globs {
    fn from(patterns: Vec<String>) -> Self {
        Self::new(patterns)
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.patterns()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_star_stays_in_its_folder_and_two_do_not() {
        assert!(Globs::new(["src/*.rs"]).matches("src/a.rs"));
        assert!(!Globs::new(["src/*.rs"]).matches("src/deep/a.rs"));
        assert!(Globs::new(["src/**"]).matches("src/deep/.hidden"));
        assert!(Globs::new(["src/**"]).matches("src/line\nbreak"));
    }

    #[test]
    fn a_plain_path_covers_itself_and_what_is_under_it() {
        let globs = Globs::new(["./src/", "app/[id].tsx", "odd["]);
        assert!(
            globs.matches("src/a.rs") && globs.matches("app/[id].tsx") && globs.matches("odd[")
        );
        assert!(!globs.matches("src2/a.rs"));
    }

    #[test]
    fn an_exception_outranks_the_rest_and_survives_the_store() {
        let globs = Globs::from(Vec::from(Globs::new(["!notes/**", "**"])));
        assert!(globs.matches("src/a.rs") && !globs.matches("notes/a.md"));
        assert!(Globs::new([Globs::escape("!odd")]).matches("!odd"));
    }

    #[test]
    fn an_empty_or_absolute_pattern_matches_nothing() {
        assert!(Globs::new(["", ".", "/src/**"]).is_empty());
    }

    #[test]
    fn an_escaped_value_is_no_wildcard() {
        let globs = Globs::new([format!("{}/*.md", Globs::escape("*"))]);
        assert!(globs.matches("*/a.md"));
        assert!(!globs.matches("docs/a.md"));
    }
}
