use std::{panic, thread};

/// Does `second` on another thread meanwhile, since git leaves a core idle for most of a look at the tree.
pub(crate) fn in_parallel<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}
