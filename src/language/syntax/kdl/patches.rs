//! Replacements in a text, with the way back to its offsets.

use std::cmp::Reverse;
use std::ops::Range;

pub(super) type Patch = (Range<usize>, String);

pub(super) struct Patched {
    pub text: String,
    /// Where each patch ends in `text`, and where in the original.
    ends: Vec<(usize, usize)>,
}

impl Patched {
    /// A patch inside another is dropped.
    pub fn new(original: &str, mut patches: Vec<Patch>) -> Self {
        patches.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        let (mut text, mut ends, mut copied) = (String::new(), vec![(0, 0)], 0);
        for (range, replacement) in patches {
            if range.start >= copied {
                text.extend([&original[copied..range.start], &replacement]);
                copied = range.end;
                ends.push((text.len(), copied));
            }
        }
        Self { text: text + &original[copied..], ends }
    }

    /// Exact for an offset that is not inside a patch.
    pub fn original(&self, offset: usize) -> usize {
        let (patched, original) = self.ends[self.ends.partition_point(|end| end.0 <= offset) - 1];
        original + offset - patched
    }
}
