use super::*;
use crate::runtime::Project;
use crate::runtime::watch::{Mode, Overview, Watch};

/// Start a run for each labelled issue in your tracker, and report on the issue
///
/// The `watch` block of the settings says which labels start which workflows. Runs go on in the
/// background, also after this command has ended.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Poll once, and return
    #[arg(long, group = "mode")]
    once: bool,
    /// Return when every run has ended or waits for a person, and no other can start
    #[arg(long, group = "mode")]
    until_idle: bool,
    /// Say what would start, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    confinement: Confinement,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let modes = [
            (self.dry_run, Mode::DryRun),
            (self.once, Mode::Once),
            (self.until_idle, Mode::UntilIdle),
        ];
        let mode = modes.into_iter().find(|it| it.0).map_or(Mode::Forever, |it| it.1);
        // A rule means the same from every folder.
        let (project, progress) = (&Project::at(&session.root())?, &TerminalProgress::plain());
        let watch = Watch { project, mode, is_unconfined: self.confinement.unconfined, progress };
        let overview = watch.serve()?.unwrap_or_default();
        let lines = describe(&overview, mode);
        if session.json || !lines.is_empty() {
            session.print(&overview, plain(&lines.join("\n")));
        }
        Ok(Exit::failing_if(!overview.problems.is_empty()))
    }
}

fn describe(overview: &Overview, mode: Mode) -> Vec<String> {
    let started = overview.started.iter().filter(|_| mode == Mode::DryRun);
    let mut lines: Vec<String> = started
        .chain(&overview.queue)
        .map(|entry| {
            let fate = match &entry.reason {
                Some(reason) => format!("does not start: {reason}"),
                None => format!("would start {}", entry.workflow),
            };
            format!("Issue {} ({}) {fate}.", entry.issue, entry.title)
        })
        .collect();
    lines
        .extend((lines.is_empty() && mode == Mode::DryRun).then(|| "No issue would start.".into()));
    lines
}
