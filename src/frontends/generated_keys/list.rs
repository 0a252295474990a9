//! One grammar as a Markdown list, in which each node and each shared key is described once.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::language::spec::BuiltinKind;
use crate::language::spec::grammar::STEPS;
use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

pub(super) struct List {
    file: &'static Shape,
    /// The nodes that have an entry, or will get one.
    listed: Vec<&'static Shape>,
    postponed: Vec<&'static Shape>,
    /// For each text, the entry that has it. The common keys belong to none.
    written: HashMap<String, Option<String>>,
}

impl List {
    pub fn new(file: &'static Shape) -> Self {
        Self { file, listed: Vec::new(), postponed: Vec::new(), written: HashMap::new() }
    }

    /// Describes these keys of a node now, so that entries only name them.
    pub fn common_keys(&mut self, shape: &Shape, names: &[&str]) -> String {
        let keys = shape.keys.iter().filter(|key| names.contains(&key.name)).map(key_line);
        let keys: Vec<String> = keys.collect();
        self.written.extend(keys.iter().map(|key| (key.clone(), None)));
        keys.iter().map(|key| format!("- {key}\n")).collect()
    }

    /// These get no entry for being a child, but only when they are asked for.
    pub fn postpone(&mut self, shapes: impl Iterator<Item = &'static Shape>) {
        self.postponed.extend(shapes);
    }

    /// An entry for each, and under it those of its children that have none yet.
    pub fn nodes(&mut self, shapes: impl IntoIterator<Item = &'static Shape>) -> String {
        let mut text = String::new();
        for shape in shapes {
            if has(&self.listed, shape) {
                continue;
            }
            self.listed.push(shape);
            text += &self.node(shape);
            let children = shape.children().filter(|child| !has(&self.postponed, child));
            let entries = self.nodes(children.collect::<Vec<_>>());
            text.extend(entries.lines().flat_map(|line| ["  ", line, "\n"]));
        }
        text
    }

    pub fn operations(&mut self, family: &Shape) -> String {
        let (name, keys) = (family.name, names(family.keys.iter().map(|key| key.name)));
        let mut text =
            format!("`{name} OPERATION`: {} Each operation takes {keys}.\n\n", family.doc);
        for operation in family.operations {
            let (label, title) =
                (format!("{name}/{}", operation.name), format!("{name} {}", operation.name));
            text += &format!("- **`{title}`**: {}\n", operation.doc);
            text += &items(
                self.keys(&title, operation.keys).into_iter().chain(self.builtin(&title, &label)),
            );
        }
        text
    }

    fn node(&mut self, shape: &'static Shape) -> String {
        let name = shape.name;
        let mut lines = self.keys(name, shape.keys);
        lines.extend(
            shape
                .short_key
                .map(|key| format!("`{name} NAME=VALUE` is short for `{name} NAME {key}=VALUE`.")),
        );
        if has(&STEPS, shape) {
            lines.extend(self.builtin(name, name));
        }
        if !shape.groups.is_empty() {
            let children: Vec<String> = shape.groups.iter().map(children).collect();
            lines.push(format!("Children: {}.", self.unless_repeated(name, children.join("; "))));
        }
        let place = self.file.child(name).filter(|(_, child)| std::ptr::eq(*child, shape));
        let place = place.and_then(|(group, _)| yaml_key(group));
        let yaml = place.map(|key| format!(" In YAML: `{key}`.")).unwrap_or_default();
        format!("- **`{name}`**{}: {}{yaml}\n{}", arguments(shape.args), shape.doc, items(lines))
    }

    /// A line for each new key, and one that names the others.
    fn keys(&mut self, owner: &str, keys: &[Key]) -> Vec<String> {
        let mut lines = Vec::new();
        let mut known: IndexMap<Option<String>, Vec<&str>> = IndexMap::new();
        for key in keys {
            let line = key_line(key);
            // A required key is always spelt out, since an entry is of no use without it.
            match self.written.get(&line).filter(|_| !key.required) {
                Some(None) if key.name == "doc" => {}
                Some(first) => known.entry(first.clone()).or_default().push(key.name),
                None => {
                    self.written.insert(line.clone(), Some(owner.to_owned()));
                    lines.push(line);
                }
            }
        }
        let same = known.into_iter().map(|(first, keys)| match first {
            Some(first) => format!("{} (as for `{first}`)", names(keys)),
            None => names(keys),
        });
        let same = same.collect::<Vec<_>>().join("; ");
        let lead = if lines.is_empty() { "Keys" } else { "Other keys" };
        lines.extend((!same.is_empty()).then(|| format!("{lead}: {same}.")));
        lines
    }

    /// The rules, the outcomes and the result of a step that `wf` carries out itself.
    fn builtin(&mut self, owner: &str, label: &str) -> Option<String> {
        let kind = BuiltinKind::find(label)?;
        let step = kind.description();
        let mut facts = Vec::new();
        if let [first, second] = step.exactly_one_of {
            facts.push(format!("It needs either `{first}` or `{second}`."));
        }
        facts.extend(step.needs.iter().map(|(key, other)| format!("`{key}` needs `{other}`.")));
        if !step.outcomes.is_empty() {
            facts.push(format!("Outcomes: `done`, {}.", names(step.outcomes.iter().copied())));
        }
        let result = kind.result().map(|ty| self.unless_repeated(owner, format!("`{ty}`")));
        facts.extend(result.map(|result| format!("Result: {result}.")));
        Some(facts.join(" ")).filter(|facts| !facts.is_empty())
    }

    /// A long text that an earlier entry has becomes a reference to that entry.
    fn unless_repeated(&mut self, owner: &str, text: String) -> String {
        match self.written.insert(text.clone(), Some(owner.to_owned())).flatten() {
            Some(first) if text.len() > 100 => {
                self.written.insert(text, Some(first.clone()));
                format!("as for `{first}`")
            }
            _ => text,
        }
    }
}

fn has(shapes: &[&Shape], shape: &Shape) -> bool {
    shapes.iter().any(|other| std::ptr::eq(*other, shape))
}

fn items(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("  - {line}\n")).collect()
}

fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn arguments(Args { what, min, max }: Args) -> String {
    match (min, max) {
        (_, 0) => String::new(),
        (0, 1) => format!(" ({what}, optional)"),
        (_, usize::MAX) => format!(" ({what}, …)"),
        _ => format!(" ({what})"),
    }
}

fn children(group: &Group) -> String {
    let is_steps = STEPS.iter().all(|step| has(group.shapes, step));
    let kinds =
        if is_steps { "any step".into() } else { names(group.shapes.iter().map(|it| it.name)) };
    kinds + &yaml_key(group).map(|key| format!(" (YAML: `{key}`)")).unwrap_or_default()
}

/// The key that holds a group in YAML, unless that is the node's name or the file is never YAML.
fn yaml_key(group: &Group) -> Option<&'static str> {
    let is_plain = group.layout == Layout::Header || group.key == group.shapes[0].name;
    (!is_plain && !["settings", "fills"].contains(&group.key)).then_some(group.key)
}

fn key_line(key: &Key) -> String {
    let value = match key.kind {
        KeyKind::Text => "TEXT",
        KeyKind::Expr(_) => "EXPR",
        KeyKind::Template => "TEMPLATE",
        KeyKind::TemplateFile => "FILE",
        KeyKind::Path => "PATH",
        KeyKind::Glob => "GLOB",
        KeyKind::Duration => "DURATION",
        KeyKind::Count => "COUNT",
        KeyKind::Data => "DATA",
        KeyKind::Flag => "BOOL",
        KeyKind::OneOf(words) => &words.join("|"),
    };
    let mut notes = Vec::from_iter(key.required.then(|| "required".to_owned()));
    if let KeyKind::Expr(ty) = key.kind {
        notes.extend((!ty.is_empty()).then(|| format!("`{ty}`")));
    }
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
    format!("`{}={value}`{notes}: {}", key.name, key.doc)
}
