//! SVG for a page to embed. Its colours are presentation attributes, which any CSS rule overrides.

use super::layout::{LINE_HEIGHT, Layout, Slot, layout};
use super::{Diagram, Edge, Kind, Node};

const MAX_NODES: usize = 300;
const MAX_EDGES: usize = 1000;
const TEXT_COLOUR: &str = "#1f2328";
const LINE_COLOUR: &str = "#57606a";

impl Diagram {
    pub fn svg(&self) -> Result<String, String> {
        if self.nodes.len() > MAX_NODES + 1 || self.edges.len() > MAX_EDGES {
            return Err(format!("an SVG holds at most {MAX_NODES} states and {MAX_EDGES} arrows"));
        }
        let layout = layout(self);
        let (width, height) = (layout.width.ceil(), layout.height.ceil());
        let mut parts = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" class="wf-graph" role="img" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="12" text-anchor="middle">"#
            ),
            format!("<title>{}</title>", escape(&self.title)),
            r#"<rect class="wf-background" width="100%" height="100%" fill="white"/>"#.into(),
        ];
        parts.extend((0..self.groups.len()).map(|group| self.group_background(group, &layout)));
        let edges = self.edges.iter().zip(&layout.paths);
        parts.extend(edges.map(|(edge, path)| self.arrow(edge, path, &layout)));
        parts.extend(self.nodes.iter().zip(&layout.slots).map(|(node, slot)| shape(node, slot)));
        Ok(parts.join("\n") + "\n</svg>\n")
    }

    fn group_background(&self, group: usize, layout: &Layout) -> String {
        let slots = || self.members(group).map(|(at, _)| &layout.slots[at]);
        let top = slots().map(|it| it.y - it.height / 2.0).fold(f64::MAX, f64::min) - 26.0;
        let height = slots().map(|it| it.y + it.height / 2.0).fold(0.0, f64::max) + 12.0 - top;
        let (name, width, baseline) =
            (escape(&self.groups[group]), layout.width - 12.0, top + 18.0);
        format!(
            r##"<g class="wf-band" data-group="{name}"><rect x="6" y="{top:.1}" width="{width:.1}" height="{height:.1}" rx="8" fill="#8c959f" fill-opacity="0.1"/><text x="16" y="{baseline:.1}" text-anchor="start" font-size="14" font-weight="bold" fill="{LINE_COLOUR}">{name}</text></g>"##
        )
    }

    fn arrow(&self, edge: &Edge, path: &[usize], layout: &Layout) -> String {
        let (mut line, mut tail) = (String::new(), String::new());
        let (mut tip, mut heading) = ((0.0, 0.0), 1.0);
        for (step, pair) in path.windows(2).enumerate() {
            let (from, to) = (&layout.slots[pair[0]], &layout.slots[pair[1]]);
            heading = if from.row < to.row { 1.0 } else { -1.0 };
            // The two ends of a loop onto one node would otherwise coincide.
            let apart = if edge.from == edge.to { 6.0 * heading } else { 0.0 };
            let x1 = self.port(pair[0], pair[1], layout) - apart;
            let x2 = self.port(pair[1], pair[0], layout) - apart;
            let y1 = from.y + heading * layout.row_heights[from.row] / 2.0;
            let y2 = to.y - heading * layout.row_heights[to.row] / 2.0;
            tip = (x2, to.y - heading * to.height / 2.0);
            // The curve ends before the head, so that the head sits on a straight line.
            let y2 = if pair[1] == edge.to { y2 - heading * 7.0 } else { y2 };
            if step == 0 {
                line += &format!("M{x1:.1} {:.1}", from.y + heading * from.height / 2.0);
                tail.extend(edge.both_ways.then(|| format!("{line}l-4 {}h8z", 7.0 * heading)));
            }
            let middle = (y1 + y2) / 2.0;
            line += &format!(
                "L{x1:.1} {y1:.1}C{x1:.1} {middle:.1} {x2:.1} {middle:.1} {x2:.1} {y2:.1}"
            );
        }
        let (x, y, back) = (tip.0, tip.1, -7.0 * heading);
        let (class, dashes) =
            if edge.fault { (" wf-fault", r#" stroke-dasharray="2 3""#) } else { ("", "") };
        let taken = if edge.is_taken { " wf-taken" } else { "" };
        let [from, to] = [edge.from, edge.to].map(|at| escape(&self.nodes[at].name));
        let slot = &layout.slots[path[1]];
        let label = if edge.label.is_empty() {
            String::new()
        } else {
            let (bounds, text) = (bounds(slot), text(&edge.label, slot, false));
            format!(
                r#"<g class="wf-label" font-size="11"><rect {bounds} rx="3" fill="white"/>{text}</g>"#
            )
        };
        let end = y + back;
        format!(
            r#"<g class="wf-edge{class}{taken}" data-from="{from}" data-to="{to}" color="{LINE_COLOUR}"><path d="{line}V{end:.1}" fill="none" stroke="currentColor"{dashes}/><path d="M{x:.1} {y:.1}l-4 {back}h8z{tail}" fill="currentColor"/>{label}</g>"#
        )
    }

    /// Lines meet a node side by side, in the order of their other ends.
    fn port(&self, at: usize, other: usize, layout: &Layout) -> f64 {
        let (slot, other) = (&layout.slots[at], &layout.slots[other]);
        if at >= self.nodes.len() {
            return slot.x;
        }
        let links = &slot.links[usize::from(other.row > slot.row)];
        let before = links.iter().filter(|it| layout.slots[**it].x < other.x).count() as f64;
        let spacing = ((slot.width - 16.0) / links.len() as f64).min(22.0);
        slot.x + spacing * (before - (links.len() - 1) as f64 / 2.0)
    }
}

fn shape(node: &Node, slot: &Slot) -> String {
    let ((class, fill, stroke), name) = (node.kind.style(), escape(&node.name));
    let class = class.to_owned() + node.progress.class();
    let identity = match node.kind {
        Kind::Start => format!(r#"class="wf-{class}""#),
        Kind::Group | Kind::OtherGroup => format!(r#"class="wf-{class}" data-group="{name}""#),
        _ => format!(r#"class="wf-state wf-{class}" data-state="{name}""#),
    };
    let radius = match node.kind {
        Kind::Start | Kind::Success | Kind::Failure => 16,
        Kind::Ask | Kind::OtherGroup => 9,
        _ => 3,
    };
    let dashes = if node.kind == Kind::OtherGroup { r#" stroke-dasharray="4 3""# } else { "" };
    let count = count(node, slot);
    let (bounds, text) = (bounds(slot), text(&node.lines(), slot, !node.name.is_empty()));
    format!(
        r#"<g {identity}><rect {bounds} rx="{radius}" fill="{fill}" stroke="{stroke}"{dashes}/>{text}{count}</g>"#
    )
}

/// On the corner of a state that was entered more than once.
fn count(node: &Node, slot: &Slot) -> String {
    let times = Some(node.progress.arrivals).filter(|times| *times > 1);
    let Some(label) = times.map(|times| format!("{times}×")) else { return String::new() };
    let (x, y) = (slot.x + slot.width / 2.0, slot.y - slot.height / 2.0);
    let width = 7.0 * label.chars().count() as f64 + 8.0;
    let (left, top, baseline) = (x - width / 2.0, y - 8.0, y + 4.0);
    format!(
        r#"<g class="wf-count"><rect x="{left:.1}" y="{top:.1}" width="{width}" height="16" rx="8"/><text x="{x:.1}" y="{baseline:.1}" font-size="11">{label}</text></g>"#
    )
}

fn bounds(Slot { x, y, width, height, .. }: &Slot) -> String {
    let (left, top) = (x - width / 2.0, y - height / 2.0);
    format!(r#"x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}""#)
}

fn text(lines: &[String], slot: &Slot, has_name: bool) -> String {
    let line = |(at, line): (usize, &String)| {
        let y = slot.y + LINE_HEIGHT * (at as f64 - lines.len() as f64 / 2.0) + 12.0;
        let bold = if has_name && at == 0 { r#" class="wf-name" font-weight="bold""# } else { "" };
        let (x, line) = (slot.x, escape(line));
        format!(r#"<text x="{x:.1}" y="{y:.1}" fill="{TEXT_COLOUR}"{bold}>{line}</text>"#)
    };
    lines.iter().enumerate().map(line).collect()
}

fn escape(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '<' | '>' | '&' | '"' | '\'' | '\n' | '\r' | '\t' => format!("&#{};", u32::from(c)),
        // XML has no way to write these.
        '\0'..='\u{1f}' | '\u{fffe}'..='\u{ffff}' => char::REPLACEMENT_CHARACTER.to_string(),
        _ => c.to_string(),
    });
    escaped.collect()
}
