//! Reads a child's stream in bounded memory.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

use super::Captured;
use crate::host::secrets::Secrets;

const CHUNK: usize = 64 << 10;

/// With `secrets`, `take` sees none of them.
pub(super) async fn read_chunks(
    stream: Option<impl AsyncRead + Unpin>,
    secrets: Option<&Secrets>,
    mut take: impl FnMut(&[u8]),
) {
    let Some(mut stream) = stream else { return };
    let mut chunk = Vec::with_capacity(CHUNK);
    let mut emit = |bytes: &[u8]| take(&secrets.map_or(bytes.into(), |it| it.mask_bytes(bytes)));
    while let Ok(1..) = stream.read_buf(&mut chunk).await {
        let maskable_len = secrets.map_or(chunk.len(), |secrets| secrets.maskable_len(&chunk));
        emit(&chunk[..maskable_len]);
        chunk.drain(..maskable_len);
        // A child that never pauses must not hold up timeouts, signals or other jobs.
        tokio::task::yield_now().await;
    }
    if !chunk.is_empty() {
        emit(&chunk);
    }
}

/// The last bytes of a stream.
pub(super) struct Tail {
    bytes: VecDeque<u8>,
    keep: usize,
    cut: bool,
}

impl Tail {
    pub(super) fn new(keep: usize) -> Self {
        Tail { bytes: VecDeque::new(), keep, cut: false }
    }

    pub(super) fn push(&mut self, chunk: &[u8]) {
        self.bytes.extend(chunk);
        let excess = self.bytes.len().saturating_sub(self.keep);
        self.bytes.drain(..excess);
        self.cut |= excess > 0;
    }

    pub(super) fn finish(mut self) -> Captured {
        let bytes = self.bytes.make_contiguous();
        let is_inside_a_character = |byte: &&u8| self.cut && **byte & 0xC0 == 0x80;
        let start = bytes.iter().take(3).take_while(is_inside_a_character).count();
        Captured { text: String::from_utf8_lossy(&bytes[start..]).into_owned(), cut: self.cut }
    }
}

/// Splits a stream into lines, without their endings. Of an overlong line only the start is given.
pub(super) struct Lines {
    line: Vec<u8>,
    longest: usize,
}

impl Lines {
    pub(super) fn new(keep: usize) -> Self {
        Lines { line: Vec::new(), longest: keep.max(CHUNK) }
    }

    pub(super) fn push(&mut self, mut chunk: &[u8], on_line: &mut dyn FnMut(&[u8])) {
        use std::io::BufRead;
        while !chunk.is_empty() {
            let _ = chunk.read_until(b'\n', &mut self.line);
            let is_complete = self.line.pop_if(|byte| *byte == b'\n').is_some();
            self.line.truncate(self.longest);
            if is_complete {
                on_line(self.line.strip_suffix(b"\r").unwrap_or(&self.line));
                self.line.clear();
            }
        }
    }

    pub(super) fn finish(self, on_line: &mut dyn FnMut(&[u8])) {
        if !self.line.is_empty() {
            on_line(&self.line);
        }
    }
}
