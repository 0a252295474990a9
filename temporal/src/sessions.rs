//! The `wf` processes that have this worker's runs, one for each.

use std::collections::HashMap;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use wf::remote::{Action, Call, Output, Report, RunRef};

pub struct Sessions {
    command: Box<dyn Fn() -> Command + Send + Sync>,
    /// By the run's key.
    live: Mutex<HashMap<String, Session>>,
    next_call: AtomicU64,
}

struct Session {
    input: UnboundedSender<String>,
    callers: HashMap<u64, UnboundedSender<News>>,
    trouble: Option<String>,
}

enum News {
    Report(Report),
    Waiting(u32),
    Failed(String),
}

impl Sessions {
    pub fn new(command: impl Fn() -> Command + Send + Sync + 'static) -> Self {
        Self { command: Box::new(command), live: Mutex::default(), next_call: 0.into() }
    }

    /// `on_wait` is called if the call's step begins to wait.
    pub async fn call(
        self: &Arc<Self>,
        call: &Call,
        mut on_wait: impl FnMut(),
    ) -> Result<Report, String> {
        let (sender, mut news) = unbounded_channel();
        self.send(call, sender).map_err(|error| format!("cannot start wf: {error}"))?;
        loop {
            match news.recv().await {
                Some(News::Waiting(task)) => {
                    matches!(call.action, Action::Step(_, own) if own == task).then(&mut on_wait);
                }
                Some(News::Report(report)) => return Ok(report),
                Some(News::Failed(reason)) => return Err(reason),
                None => return Ok(Report::Gone),
            }
        }
    }

    pub fn trouble(&self, run: &str) -> Option<String> {
        self.live().get(run)?.trouble.clone()
    }

    fn send(self: &Arc<Self>, call: &Call, caller: UnboundedSender<News>) -> std::io::Result<()> {
        let (number, mut live) = (self.next_call.fetch_add(1, Ordering::Relaxed), self.live());
        if !live.contains_key(&call.run.key) && matches!(call.action, Action::Open(_)) {
            live.insert(call.run.key.clone(), self.start(call.run.clone())?);
        }
        if let Some(session) = live.get_mut(&call.run.key) {
            session.callers.insert(number, caller);
            _ = session.input.send(serde_json::to_string(&(number, call))? + "\n");
        }
        Ok(())
    }

    fn start(self: &Arc<Self>, run: RunRef) -> std::io::Result<Session> {
        // Ctrl-C is for the worker. A session ends when its input does.
        let mut child = tokio::process::Command::from((self.command)()).process_group(0).spawn()?;
        let (input, mut lines) = unbounded_channel::<String>();
        let mut stdin: Option<ChildStdin> = child.stdin.take();
        tokio::spawn(async move {
            while let (Some(line), Some(stdin)) = (lines.recv().await, &mut stdin) {
                _ = stdin.write_all(line.as_bytes()).await;
            }
        });
        tokio::spawn(Arc::clone(self).listen(run, child));
        Ok(Session { input, callers: HashMap::new(), trouble: None })
    }

    async fn listen(self: Arc<Self>, run: RunRef, mut child: Child) {
        let (mut lines, mut failure) =
            (child.stdout.take().map(|it| BufReader::new(it).lines()), None);
        while let Some(lines) = &mut lines
            && let Ok(Some(line)) = lines.next_line().await
        {
            let mut live = self.live();
            let (Some(session), Ok(output)) = (live.get_mut(&run.key), serde_json::from_str(&line))
            else {
                continue;
            };
            match output {
                Output::Report(number, report) => {
                    if let Some(what) = headline(&report) {
                        eprintln!("The run `{}` {what}.", run.id);
                    }
                    session.callers.remove(&number).map(|it| it.send(News::Report(report)));
                }
                Output::Waiting(task) => {
                    session.callers.values().for_each(|it| _ = it.send(News::Waiting(task)))
                }
                Output::Stalled(trouble) => {
                    if let Some(reason) = trouble.as_ref().filter(|_| trouble != session.trouble) {
                        eprintln!("warning: `{}`: {reason}", run.id);
                    }
                    session.trouble = trouble;
                }
                Output::Failed(reason) => failure = Some(reason),
            }
        }
        let died = child.wait().await.ok().filter(|status| !status.success());
        let failure = failure.or(died.map(|status| format!("its wf has ended ({status})")));
        let callers = self.live().remove(&run.key).map(|it| it.callers).unwrap_or_default();
        if let Some(reason) = failure {
            eprintln!("error: `{}`: {reason}", run.id);
            callers.values().for_each(|it| _ = it.send(News::Failed(reason.clone())));
        }
    }

    fn live(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn headline(report: &Report) -> Option<String> {
    match report {
        Report::Stopped => Some("waits for a person".into()),
        Report::Ended(status) => Some(format!("has ended ({status})")),
        Report::Declined(reason) => {
            Some(format!("cannot come here: {}", reason.trim_end_matches('.')))
        }
        _ => None,
    }
}
