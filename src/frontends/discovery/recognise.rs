//! Tells a workflow from other KDL and YAML. It goes by words, since a workflow with a syntax error
//! is still a workflow, and it weighs several signs, since any one may be the misspelt word.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::authoring::scenario::{self, is_scenario_file};
use crate::language::spec;
use crate::language::syntax::{Language, Shape};
use crate::runtime::settings;
use crate::shared::files::read_text;
use crate::shared::text::normalize;

const MAX_BYTES_READ: u64 = 1 << 20;
/// No other tool's `workflow` with `states`, or `start` with `states`, reaches this.
const THRESHOLD: usize = 4;
/// Below this, the signs may be a part's groups, states and prose.
const CERTAIN: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::frontends) enum FileKind {
    Workflow,
    /// A file with no header, for workflows to import.
    Part,
    Scenario,
    Settings,
}

impl FileKind {
    /// A part with errors has no kind: only a workflow that imports it shows what it is.
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        let name = path.to_string_lossy();
        let (language, text) = (Language::of(&name)?, normalize(text));
        let score = score(language, &text);
        if is_settings(path) {
            Some(Self::Settings)
        } else if is_scenario_file(&name) {
            scenario::is_ours(&name, path.parent()?).then_some(Self::Scenario)
        } else if score < CERTAIN && spec::is_part(language, &text) {
            Some(Self::Part)
        } else {
            (score >= THRESHOLD).then_some(Self::Workflow)
        }
    }

    pub fn of_saved(path: &Path) -> Option<Self> {
        Language::of(&path.to_string_lossy())?;
        match read_text(path, MAX_BYTES_READ) {
            Ok(text) => Self::of(path, &text),
            Err(_) => is_workflow(path).then_some(Self::Workflow),
        }
    }

    pub fn grammar(self) -> &'static Shape {
        match self {
            Self::Workflow | Self::Part => &spec::grammar::FILE,
            Self::Scenario => &scenario::GRAMMAR,
            Self::Settings => &settings::GRAMMAR,
        }
    }
}

/// The committed file, or the personal one.
pub(in crate::frontends) fn is_settings(path: &Path) -> bool {
    path.ends_with(settings::COMMITTED) || path.ends_with(".git/wf/config.kdl")
}

pub(in crate::frontends) fn is_part(path: &Path) -> bool {
    let (language, text) = (Language::of(&path.to_string_lossy()), read_text(path, MAX_BYTES_READ));
    language
        .zip(text.ok())
        .is_some_and(|(language, text)| spec::is_part(language, &normalize(&text)))
}

pub(in crate::frontends) fn is_workflow(path: &Path) -> bool {
    let name = path.to_string_lossy();
    let Some(language) = Language::of(&name) else { return false };
    if is_scenario_file(&name) || is_settings(path) || !path.is_file() {
        return false;
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES_READ).read_to_end(&mut bytes));
    if read.is_err() {
        // It may be one, and checking it says why it cannot be read.
        return true;
    }
    // The signs are ASCII, so this finds them in any encoding, which the loader then names.
    bytes.retain(|byte| byte.is_ascii() && *byte != 0);
    let score = score(language, &String::from_utf8_lossy(&bytes));
    score >= CERTAIN || score >= THRESHOLD && !is_part(path)
}

fn score(language: Language, text: &str) -> usize {
    let entries = match language {
        Language::Kdl => kdl_entries(text),
        Language::Yaml => yaml_entries(text),
    };
    let has = |name: &str, accepts: fn(&str) -> bool| {
        usize::from(entries.iter().any(|(key, value)| *key == name && accepts(value)))
    };
    let named = |value: &str| !value.is_empty() && !value.starts_with(['#', '{']);
    let number = |value: &str| value.starts_with(|c: char| c.is_ascii_digit());
    2 * (has("workflow", named) + has("format", number) + has("extends", named))
        + has("start", named)
        + has("states", |_| true).max(has("state", named))
}

/// The name of each node that starts a line with what follows it, and every `key=value`.
fn kdl_entries(text: &str) -> Vec<(&str, &str)> {
    let mut entries = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        entries.extend(line.split_once(char::is_whitespace));
        entries.extend(line.split_whitespace().filter_map(|word| word.split_once('=')));
    }
    entries.into_iter().map(unquoted).collect()
}

/// The keys of the outermost mapping, or all of them where that is written in braces.
fn yaml_entries(text: &str) -> Vec<(&str, &str)> {
    let is_content = |line: &&str| {
        !line.trim().is_empty() && !line.trim().starts_with(['#', '%']) && !line.starts_with("---")
    };
    let lines: Vec<&str> = text.lines().filter(is_content).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let pieces: Vec<&str> = if lines.first().is_some_and(|line| line.trim().starts_with('{')) {
        lines.iter().flat_map(|line| line.split(['{', ','])).collect()
    } else {
        let outermost = lines.first().map_or(0, |line| indent(line));
        lines.into_iter().filter(|line| indent(line) <= outermost).collect()
    };
    pieces.into_iter().filter_map(|piece| piece.split_once(':')).map(unquoted).collect()
}

fn unquoted<'a>((key, value): (&'a str, &'a str)) -> (&'a str, &'a str) {
    let bare = |text: &'a str| text.trim().trim_matches(['"', '\'']);
    (bare(key), bare(value))
}
