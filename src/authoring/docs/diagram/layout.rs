//! A layered layout. An edge takes a slot in each row that it passes, so it never crosses a box.

use std::collections::HashMap;

use super::columns::place;
use super::ranks::ranks;
use super::{Diagram, Kind};

pub(super) const LINE_HEIGHT: f64 = 16.0;
pub(super) const MARGIN: f64 = 36.0;
const ROW_GAP: f64 = 26.0;
const SWEEPS: usize = 24;

/// A node, a label, or the place where a line passes a row. `x` and `y` are its centre.
#[derive(Debug, Clone, Default)]
pub(super) struct Slot {
    pub row: usize,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    /// The slots that it is linked to, in the row above and the row below.
    pub links: [Vec<usize>; 2],
}

pub(super) struct Layout {
    /// The diagram's nodes come first.
    pub slots: Vec<Slot>,
    /// For each edge its source, its label, the rows that it passes, and its target.
    pub paths: Vec<Vec<usize>>,
    pub row_heights: Vec<f64>,
    pub width: f64,
    pub height: f64,
}

/// Fonts differ, so this errs on the wide side.
fn extent(lines: &[String], per_column: f64, padding: (f64, f64)) -> Slot {
    let columns = lines.iter().map(|line| console::measure_text_width(line)).max().unwrap_or(0);
    let (width, height) = (columns as f64 * per_column, lines.len() as f64 * LINE_HEIGHT);
    Slot { width: width + padding.0, height: height + padding.1, ..Slot::default() }
}

pub(super) fn layout(diagram: &Diagram) -> Layout {
    let (mut slots, paths) = slots(diagram);
    let mut rows = vec![Vec::new(); slots.iter().map(|slot| slot.row + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(at, slot)| rows[slot.row].push(at));
    reduce_crossings(&mut rows, &slots);
    let last_row = |group| diagram.members(group).map(|(at, _)| slots[at].row).max();
    let breaks: Vec<usize> = (0..diagram.groups.len()).filter_map(last_row).collect();
    place(&rows, &mut slots, diagram.nodes.len(), &breaks);
    let left = slots.iter().map(|slot| slot.x - slot.width / 2.0).fold(f64::MAX, f64::min);
    // The names of the groups have the left side to themselves.
    let left = left - extent(&diagram.groups, 8.0, (0.0, 0.0)).width;
    let (mut row_heights, mut top) = (Vec::new(), MARGIN);
    for row in &rows {
        let height = row.iter().map(|at| slots[*at].height).fold(0.0, f64::max);
        for at in row {
            let slot = &mut slots[*at];
            (slot.x, slot.y) = (slot.x - left + MARGIN, top + height / 2.0);
        }
        row_heights.push(height);
        top += height + ROW_GAP;
    }
    let width = slots.iter().map(|slot| slot.x + slot.width / 2.0).fold(0.0, f64::max) + MARGIN;
    Layout { slots, paths, row_heights, width, height: top - ROW_GAP + MARGIN }
}

/// Edges to one target share their slots once they are past their labels.
fn slots(diagram: &Diagram) -> (Vec<Slot>, Vec<Vec<usize>>) {
    let sized = diagram.nodes.iter().zip(ranks(diagram)).map(|(node, row)| match node.kind {
        Kind::Start => Slot { row, ..extent(&[], 0.0, (16.0, 16.0)) },
        _ => Slot { row, ..extent(&node.lines(), 7.4, (30.0, 16.0)) },
    });
    let mut slots: Vec<Slot> = sized.collect();
    let (mut paths, mut shared) = (Vec::new(), HashMap::new());
    for edge in &diagram.edges {
        let (from, to) = (slots[edge.from].row, slots[edge.to].row);
        let onward = |row: usize| if to < from { row - 1 } else { row + 1 };
        let mut row = onward(from);
        let mut path = vec![edge.from, slots.len()];
        slots.push(Slot { row, ..extent(&edge.label, 6.0, (6.0, 0.0)) });
        while row.abs_diff(to) > 1 {
            row = onward(row);
            path.push(*shared.entry((edge.to, row, edge.fault)).or_insert_with(|| {
                slots.push(Slot { row, ..Slot::default() });
                slots.len() - 1
            }));
        }
        path.push(edge.to);
        for pair in path.windows(2) {
            let is_downward = slots[pair[0]].row < slots[pair[1]].row;
            let (upper, lower) = if is_downward { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            if !slots[upper].links[1].contains(&lower) {
                slots[upper].links[1].push(lower);
                slots[lower].links[0].push(upper);
            }
        }
        paths.push(path);
    }
    (slots, paths)
}

/// Sorts each row by where its neighbours are, down and up again, and keeps the best order seen.
fn reduce_crossings(rows: &mut Vec<Vec<usize>>, slots: &[Slot]) {
    let mut positions = vec![0.0; slots.len()];
    let mut best = (usize::MAX, Vec::new());
    for sweep in 0..SWEEPS {
        let side = sweep % 2;
        for step in 0..rows.len() {
            let at = if side == 0 { step } else { rows.len() - 1 - step };
            let row = &mut rows[at];
            for at in row.iter().filter(|at| !slots[**at].links[side].is_empty()) {
                let links = &slots[*at].links[side];
                positions[*at] =
                    links.iter().map(|it| positions[*it]).sum::<f64>() / links.len() as f64;
            }
            // Ties go one way and then the other, to get out of an order that no sort improves.
            if sweep % 4 >= 2 {
                row.reverse();
            }
            row.sort_by(|a, b| positions[*a].total_cmp(&positions[*b]));
            let count = row.len() as f64;
            row.iter().enumerate().for_each(|(at, it)| positions[*it] = (at as f64 + 0.5) / count);
        }
        let crossings = rows.iter().map(|row| crossings(row, slots, &positions)).sum();
        if crossings < best.0 {
            best = (crossings, rows.clone());
        }
    }
    *rows = best.1;
}

fn crossings(row: &[usize], slots: &[Slot], positions: &[f64]) -> usize {
    let (mut ends, mut count): (Vec<f64>, usize) = (Vec::new(), 0);
    for at in row {
        let own = slots[*at].links[1].iter().map(|lower| positions[*lower]);
        let crossed = |end: f64| ends.len() - ends.partition_point(|it| *it <= end);
        count += own.clone().map(crossed).sum::<usize>();
        own.for_each(|end| ends.insert(ends.partition_point(|it| *it <= end), end));
    }
    count
}
