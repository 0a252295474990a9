use indexmap::IndexMap;

use super::{Diagram, Edge, Kind, Node};
use crate::authoring::docs::single_spaced;

impl Diagram {
    pub fn mermaid(&self) -> String {
        // Many ways in would stand side by side, and make the diagram too wide to read.
        let entry_count = self.nodes.iter().filter(|node| node.name.is_empty()).count();
        let mut lines = vec![format!("flowchart {}", if entry_count > 5 { "LR" } else { "TD" })];
        for group in 0..self.groups.len().max(1) {
            let name = self.groups.get(group).map(|name| escape(&single_spaced(name)));
            lines.extend(name.iter().map(|name| format!("subgraph g{group}[\"{name}\"]")));
            lines.extend(self.members(group).map(|(at, node)| format!("n{at}{}", shape(node))));
            lines.extend(name.map(|_| "end".into()));
        }
        for edge in &self.edges {
            let arrow = match edge {
                Edge { fault: true, .. } => "-.->",
                Edge { both_ways: true, .. } => "<-->",
                _ => "-->",
            };
            let label = Some(&edge.label).filter(|label| !label.is_empty());
            let label = label.map(|it| format!("|\"{}\"|", text(it))).unwrap_or_default();
            lines.push(format!("n{} {arrow}{label} n{}", edge.from, edge.to));
        }
        let mut by_kind: IndexMap<Kind, Vec<String>> = IndexMap::new();
        for (at, node) in self.nodes.iter().enumerate() {
            by_kind.entry(node.kind).or_default().push(format!("n{at}"));
            lines.extend(node.changed.then(|| format!("style n{at} stroke-width:4px")));
        }
        for (kind, nodes) in by_kind {
            let (class, fill, stroke) = kind.style();
            let dashes = if kind == Kind::OtherGroup { ",stroke-dasharray:4 3" } else { "" };
            let style = format!("fill:{fill},stroke:{stroke},color:#1f2328{dashes}");
            lines.push(format!("classDef {class} {style}"));
            lines.push(format!("class {} {class}", nodes.join(",")));
        }
        lines.join("\n    ") + "\n"
    }
}

fn shape(node: &Node) -> String {
    let (open, close) = match node.kind {
        Kind::Start => return "((\" \"))".into(),
        Kind::Gate => ("{{", "}}"),
        Kind::Success | Kind::Failure => ("([", "])"),
        Kind::Ask | Kind::OtherGroup => ("(", ")"),
        Kind::Plain | Kind::Agent | Kind::Group => ("[", "]"),
    };
    let mut lines = node.lines().into_iter().map(|line| escape(&line));
    let name = if node.name.is_empty() { None } else { lines.next() };
    let lines: Vec<String> =
        name.map(|name| format!("<b>{name}</b>")).into_iter().chain(lines).collect();
    // An empty label is a syntax error.
    let label = if lines.is_empty() { " ".into() } else { lines.join("<br>") };
    format!("{open}\"{label}\"{close}")
}

fn text(lines: &[String]) -> String {
    lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("<br>")
}

/// Even between quotes Mermaid reads Markdown, HTML, maths, icons and `direction TB`, so all but
/// harmless characters become its entities.
fn escape(line: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let in_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let is_harmless = match c {
            ' ' => !before.ends_with("direction"),
            '-' | '_' => in_word,
            ',' | '\'' | '(' | '=' | '!' | '?' | '…' => true,
            ')' => before.contains('('),
            _ => c.is_alphanumeric(),
        };
        if is_harmless {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
    }
    escaped
}
