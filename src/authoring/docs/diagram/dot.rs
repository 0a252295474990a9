use super::{Diagram, Edge, Kind, Node};
use crate::authoring::docs::single_spaced;

impl Diagram {
    pub fn dot(&self) -> String {
        let mut lines = vec![
            format!("digraph {} {{", quoted(&[single_spaced(&self.title)])),
            "graph [fontname=\"sans-serif\"]".into(),
            "node [fontname=\"sans-serif\"]".into(),
            "edge [fontname=\"sans-serif\", fontsize=11]".into(),
        ];
        for group in 0..self.groups.len().max(1) {
            let name = self.groups.get(group).map(|name| quoted(&[single_spaced(name)]));
            lines.extend(name.iter().map(|it| format!("subgraph cluster_{group} {{ label={it}")));
            for (at, node) in self.members(group) {
                lines.push(format!("n{at} [{}]", attributes(node)));
            }
            lines.extend(name.map(|_| "}".into()));
        }
        for edge @ Edge { from, to, label, .. } in &self.edges {
            let style = match edge {
                Edge { fault: true, .. } => ", style=dotted",
                Edge { both_ways: true, .. } => ", dir=both",
                _ => "",
            };
            lines.push(format!("n{from} -> n{to} [label={}{style}]", quoted(label)));
        }
        lines.join("\n    ") + "\n}\n"
    }
}

fn attributes(node: &Node) -> String {
    let (_, fill, stroke) = node.kind.style();
    let (shape, style) = match node.kind {
        Kind::Start => ("circle, width=0.2", "filled"),
        Kind::Gate => ("hexagon", "filled"),
        Kind::Ask | Kind::Success | Kind::Failure => ("box", "filled,rounded"),
        Kind::OtherGroup => ("box", "dashed,rounded"),
        Kind::Plain | Kind::Agent | Kind::Group => ("box", "filled"),
    };
    let label = quoted(&node.lines());
    format!(
        "label={label}, shape={shape}, style=\"{style}\", fillcolor=\"{fill}\", color=\"{stroke}\""
    )
}

/// Graphviz reads backslashes and HTML's entities in a label.
fn quoted(lines: &[String]) -> String {
    let escape =
        |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\n"))
}
