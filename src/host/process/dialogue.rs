//! A standard input that is written while its job runs.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// How long a job has to end by itself, once it is overdue or its input has ended.
pub(super) const GRACE: Duration = Duration::from_secs(2);

/// The supervisor's end.
pub(crate) struct Dialogue {
    lines: UnboundedReceiver<String>,
    pub(super) overdue: Arc<Notify>,
}

/// The caller's end.
pub(crate) struct Input {
    /// Without their endings. Dropping this ends the input, and soon after it the job.
    pub lines: UnboundedSender<String>,
    /// Tells that the job's time is up, and that this is the moment for last words.
    pub overdue: Arc<Notify>,
}

impl Dialogue {
    pub fn new() -> (Dialogue, Input) {
        let ((sender, lines), overdue) = (unbounded_channel(), Arc::new(Notify::new()));
        (Dialogue { lines, overdue: overdue.clone() }, Input { lines: sender, overdue })
    }

    /// Ends when the job has had its time to exit after the last line.
    pub(super) async fn feed(mut self, pipe: Option<impl AsyncWrite + Unpin>) {
        if let Some(mut pipe) = pipe {
            while let Some(line) = self.lines.recv().await
                && pipe.write_all((line + "\n").as_bytes()).await.is_ok()
            {}
        }
        tokio::time::sleep(GRACE).await;
    }
}
