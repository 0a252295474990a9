//! Where a run keeps the files that are not in its database.

use std::path::{Path, PathBuf};

use crate::engine::machine::TaskId;

#[derive(Debug, Clone, Copy)]
pub(crate) struct RunFolder<'a> {
    pub id: &'a str,
    pub dir: &'a Path,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum StepFile {
    /// These two are of an agent's last call, or of the earlier one with this number.
    Prompt(Option<u32>),
    Transcript(Option<u32>),
    /// What a command printed.
    Output,
    /// The changes that were undone.
    Undone,
    /// The conflicts that a rebase has marked.
    Conflicts,
    /// What is known of the commit that it made, as JSON.
    Commit,
    /// That commit's diff.
    Committed,
}

impl<'a> RunFolder<'a> {
    /// A run finds its repository from where its folder lies.
    pub fn common_dir(self) -> &'a Path {
        self.dir.ancestors().nth(3).unwrap_or(self.dir)
    }

    /// Whether it is a copy of a remote run, which only that run's worker can change.
    pub fn is_mirror(self) -> bool {
        self.mirror_file().exists()
    }

    /// Names the save that such a copy shows.
    pub fn mirror_file(self) -> PathBuf {
        self.dir.join("mirror")
    }

    /// Is there if such a run was started in this clone.
    pub fn started_here_file(self) -> PathBuf {
        self.dir.join("started-here")
    }

    /// The agent programs' own records. They cannot be masked, so they go when the run ends.
    pub fn conversations(self) -> PathBuf {
        self.dir.join("conversations")
    }

    /// All that the run has changed, as of its last stop.
    pub fn whole_diff(self) -> PathBuf {
        self.dir.join("changes.diff")
    }

    /// Of an agent's last call, or of the earlier one with this number.
    pub fn call_folder(self, task: TaskId, call: Option<u32>) -> PathBuf {
        self.task_file(task, &call.map(|number| format!(".call-{number}")).unwrap_or_default())
    }

    pub fn step_path(self, task: TaskId, file: StepFile) -> PathBuf {
        match file {
            StepFile::Prompt(call) => self.call_folder(task, call).join("prompt.md"),
            StepFile::Transcript(call) => self.call_folder(task, call).join("transcript.log"),
            StepFile::Output => self.task_file(task, ".log"),
            StepFile::Undone => self.task_file(task, ".patch"),
            StepFile::Commit => self.task_file(task, ".commit"),
            StepFile::Committed => self.task_file(task, ".diff"),
            StepFile::Conflicts => self.task_file(task, ".conflicts"),
        }
    }

    fn task_file(self, task: TaskId, suffix: &str) -> PathBuf {
        self.dir.join(format!("tasks/{task}{suffix}"))
    }
}
