//! From a file's text to its settings.

use std::collections::BTreeMap;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::Path;

use super::{Key, RemoteSettings, Setting, WatchSettings, grammar};
use crate::engine::spending::Measure;
use crate::language::diagnostic::{Code, Diagnostics, Problem, Sources, Span, Text};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::syntax::{self, Language, Node};
use crate::shared::files::read_text;
use crate::shared::text::normalize;

const MAX_BYTES: u64 = 1 << 20;

/// A settings file that is well formed. It has yet to be checked against a workflow.
#[derive(Debug, Clone)]
pub(crate) struct Config {
    /// What messages call the file.
    pub name: String,
    /// As it is saved.
    pub text: String,
    pub(super) entries: Vec<SettingLine>,
    /// The name of each `workflow` block.
    pub(super) blocks: Vec<Text>,
    pub watch: Option<WatchSettings>,
    pub remote: Option<RemoteSettings>,
    sources: Sources,
    warnings: Vec<Problem>,
}

#[derive(Debug, Clone)]
pub(super) struct SettingLine {
    pub setting: Setting,
    pub name: Span,
    pub value: Span,
}

impl Config {
    /// There is none if the file does not exist.
    pub fn open(path: &Path, name: &str) -> Result<Option<Self>, Diagnostics> {
        match read_text(path, MAX_BYTES) {
            Ok(text) => Self::parse(name, text).map(Some),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
            Err(error) => {
                Err(Diagnostics::of_file(name, |span| Problem::unreadable(name, span, &error)))
            }
        }
    }

    pub fn parse(name: &str, text: String) -> Result<Self, Diagnostics> {
        let (mut sources, mut problems) = (Sources::default(), Vec::new());
        let clean = normalize(&text);
        let file = sources.add(name, &clean);
        let tree = syntax::parse(Language::Kdl, file, &clean, &grammar::FILE, &mut problems);
        let (mut entries, mut blocks) = (Vec::new(), Vec::new());
        for node in tree.iter().flat_map(|tree| &tree.children) {
            match node.arg().filter(|_| node.kind() == "workflow") {
                Some(name) => {
                    entries.extend(node.children.iter().flat_map(|it| entries_of(it, Some(name))));
                    blocks.push(name.clone());
                }
                None => entries.extend(entries_of(node, None)),
            }
        }
        problems.extend(duplicates(&entries));
        let once = |kind| tree.iter().flat_map(move |tree| tree.children_named(kind));
        problems.extend(
            ["tracker", "watch", "remote"].into_iter().flat_map(|kind| repeats(once(kind), |_| ())),
        );
        let watch = once("watch").next().map(|node| WatchSettings::read(node, &mut problems));
        let remote = once("remote").next().and_then(|it| RemoteSettings::read(it, &mut problems));
        if problems.iter().any(Problem::is_error) {
            return Err(Diagnostics::new(problems, sources));
        }
        Ok(Self {
            name: name.to_owned(),
            text,
            entries,
            blocks,
            watch,
            remote,
            sources,
            warnings: problems,
        })
    }

    /// From the name and the text of each.
    pub fn parse_all(files: &[(String, String)]) -> Result<Vec<Self>, Diagnostics> {
        files.iter().map(|(name, text)| Self::parse(name, text.clone())).collect()
    }

    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.entries.iter().map(|entry| &entry.setting)
    }

    pub(super) fn diagnostics(&self, problems: Vec<Problem>) -> Diagnostics {
        Diagnostics::new([self.warnings.clone(), problems].concat(), self.sources.clone())
    }
}

fn entries_of(node: &Node, workflow: Option<&Text>) -> Vec<SettingLine> {
    let entry = |key: Key, name: Span, value: &Text| {
        let workflow = workflow.map(|name| name.value.clone());
        let setting = Setting { workflow, key, value: value.value.clone() };
        SettingLine { setting, name, value: value.span }
    };
    if let ("price", Some(agent)) = (node.kind(), node.arg()) {
        let side =
            |side| Some(entry(Key::Price(agent.value.clone(), side), agent.span, node.prop(side)?));
        return ["input", "output"].into_iter().filter_map(side).collect();
    }
    let Some((key, name, value)) = parse_entry(node) else { return Vec::new() };
    let values = if key.is_cumulative() { &node.args[..] } else { std::slice::from_ref(value) };
    values.iter().map(|value| entry(key.clone(), name, value)).collect()
}

/// What a line sets, where it names that, and its first value.
fn parse_entry(node: &Node) -> Option<(Key, Span, &Text)> {
    let first = node.arg()?;
    let name = first.value.clone();
    let key = match node.kind() {
        "role" => return Some((Key::Role(name), first.span, node.prop("agent")?)),
        "tier" => return Some((Key::Tier(name), first.span, node.prop("agent")?)),
        "fallback" => return Some((Key::Fallback(name), first.span, node.prop("agent")?)),
        "mcp" => {
            let key = Key::Mcp(name, node.prop("name")?.value.clone());
            return Some((key, first.span, node.prop("command")?));
        }
        "set" => return Some((Key::Input(name), first.span, node.args.get(1)?)),
        "agent" => Key::Agent,
        "notify" => Key::Notify,
        "webhook" => Key::Webhook,
        "may-write" => Key::MayWrite,
        "pass-env" => Key::PassEnv,
        "setup" => Key::Setup,
        "tracker" => {
            Key::Tracker(node.prop("token").map(|it| it.value.clone()).unwrap_or_default())
        }
        kind => Key::Cap(Measure::ALL.into_iter().find(|measure| measure.name() == kind)?),
    };
    Some((key, node.name.span, first))
}

fn duplicates(entries: &[SettingLine]) -> Vec<Problem> {
    let mut seen = BTreeMap::new();
    let is_single = |key: &Key| !key.is_cumulative() && !matches!(key, Key::Tracker(_));
    let single = entries.iter().filter(|entry| is_single(&entry.setting.key));
    let again = single.filter_map(|SettingLine { setting, name, .. }| {
        Some(twice(seen.insert((&setting.workflow, &setting.key), *name)?, *name))
    });
    again.take(MAX_PROBLEMS).collect()
}

/// A problem for each of the nodes whose `key` an earlier one has.
pub(super) fn repeats<'a, K: Ord>(
    nodes: impl Iterator<Item = &'a Node>,
    key: fn(&'a Node) -> K,
) -> Vec<Problem> {
    let mut seen = BTreeMap::new();
    let again =
        nodes.filter_map(|node| Some(twice(seen.insert(key(node), node.span())?, node.span())));
    again.take(MAX_PROBLEMS).collect()
}

fn twice(first: Span, again: Span) -> Problem {
    let problem = Problem::new(Code::Duplicate, again, "this is set twice");
    problem.label("again here").related(first, "first here").help("keep one of them")
}
