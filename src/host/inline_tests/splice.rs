use super::blocks::{Block, Outline, Piece};
use super::{Keep, Unmatched};

/// The old text with the kept blocks of the new one, or `None` if neither has any.
pub(crate) fn splice(old: &str, new: &str, keep: Keep) -> Option<String> {
    let (before, after) = (Outline::of(old, keep.pattern), Outline::of(new, keep.pattern));
    let mut fresh: Vec<&Block> = after.blocks().collect();
    if fresh.is_empty() && before.blocks().next().is_none() {
        return None;
    }
    if before.blocks().map(Block::lines).eq(after.blocks().map(Block::lines)) {
        return Some(old.to_owned());
    }
    if before.lines_outside_blocks().eq(after.lines_outside_blocks()) {
        return Some(new.to_owned());
    }
    let sample = if old.contains('\n') { old } else { new };
    let newline = if sample.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = String::from(if old.starts_with('\u{feff}') { "\u{feff}" } else { "" });
    let end_line = |text: &mut String| {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push_str(newline);
        }
    };
    for piece in &before.pieces {
        match piece {
            Piece::Line { text: line, .. } => text.push_str(line),
            Piece::Block(block) => {
                let counterpart = fresh.iter().position(|other| other.head == block.head);
                text.push_str(match counterpart {
                    Some(index) => fresh.remove(index).text,
                    None if keep.unmatched == Unmatched::Kept => block.text,
                    None => continue,
                });
                end_line(&mut text);
            }
        }
    }
    for block in fresh {
        end_line(&mut text);
        if !text.is_empty() {
            text.push_str(newline);
        }
        text.push_str(block.text);
    }
    Some(text)
}
