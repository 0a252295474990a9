//! Where remote runs are saved: a line of commits for each, under a ref of the git remote.
//!
//! Each push names the commit that it expects there, so of two writers only one succeeds.

mod clone;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use super::git::{
    At, Git, GitError, Objects, Remote, Repo, RepoPath, Result, SavedFile, disk, line,
};

const REFS: &str = "refs/wf-runs/";

#[derive(Clone)]
pub(crate) struct Archive {
    pub repo: Repo,
    pub remote: Remote,
}

/// New contents by name. A file or folder with none is removed.
pub(crate) type Edits = BTreeMap<RepoPath, Option<SavedFile>>;

/// A branch that moves along with a run's ref.
pub(crate) struct BranchUpdate {
    pub name: String,
    pub from: Option<String>,
    pub to: String,
}

pub(crate) enum Push {
    Done,
    /// Someone else has moved or removed the run's ref.
    Overtaken,
    BranchRefused(String),
}

impl Archive {
    pub fn open(repo: &Repo, remote: Option<&str>) -> Result<Archive> {
        if repo.git().args(["remote"]).line()?.is_empty() {
            let name = remote.unwrap_or("origin").into();
            return Err(GitError::NoRemote { name, known: "none".into() });
        }
        Ok(Archive { repo: repo.clone(), remote: repo.remote(remote)? })
    }

    /// Is held while this clone fetches runs or copies them to its store.
    pub fn lock(&self) -> Result<File> {
        let path = self.repo.common_dir().join("wf/runs.lock");
        disk::make_parent(&path)?;
        File::create(&path).and_then(|file| file.lock().map(|()| file)).at(&path)
    }

    /// Gives the latest commit of each run, or of the one with this id.
    pub fn fetch(&self, id: Option<&str>) -> Result<BTreeMap<String, String>> {
        // Only a pattern may match nothing.
        let pattern = format!("{REFS}{}*", id.unwrap_or_default());
        let fetch = self.git()?.args(["fetch", "--quiet", "--no-tags", "--prune", "--refmap="]);
        let fetch = fetch.args(["--no-prune-tags", "--no-write-fetch-head"]);
        let fetch = fetch.args(["--no-recurse-submodules", "--", &self.remote.target]);
        fetch.args([format!("+{pattern}:{pattern}")]).run()?;
        let tips = self.repo.tips(&[&pattern])?.into_iter();
        let tips = tips.filter_map(|(tip, name)| Some((name.strip_prefix(REFS)?.to_owned(), tip)));
        Ok(tips.filter(|(found, _)| id.is_none_or(|id| id == found)).collect())
    }

    /// The remote with the project's branches, which need not be the one with its runs.
    pub fn upstream(&self) -> Remote {
        self.repo.remote(None).unwrap_or_else(|_| self.remote.clone())
    }

    pub fn fetch_branches(&self) -> Result<()> {
        let upstream = Archive { remote: self.upstream(), repo: self.repo.clone() };
        let fetch = upstream.git()?.args(["fetch", "--quiet", "--prune", "--no-write-fetch-head"]);
        fetch.args(["--no-recurse-submodules", "--", &upstream.remote.target]).run().map(drop)
    }

    /// As the remote has it now.
    pub fn tip(&self, id: &str) -> Result<Option<String>> {
        self.remote_ref(&ref_of(id))
    }

    pub fn branch_tip(&self, branch: &str) -> Result<Option<String>> {
        self.remote_ref(&format!("refs/heads/{branch}"))
    }

    fn remote_ref(&self, name: &str) -> Result<Option<String>> {
        let listing = self.git()?.args(["ls-remote", "--", &self.remote.target, name]).line()?;
        let mut rows = listing.lines().filter_map(|row| row.split_once('\t'));
        Ok(rows.find(|row| row.1 == name).map(|row| row.0.into()))
    }

    /// A commit with the files of `earlier` and the `edits`. The commits in `also` travel with it.
    pub fn commit(&self, earlier: Option<&str>, also: &[String], edits: &Edits) -> Result<String> {
        let mut stream = tempfile::tempfile().at(&std::env::temp_dir())?;
        write_import(&mut stream, earlier, also, edits).at(&std::env::temp_dir())?;
        let import = self.repo.git().args(["fast-import", "--quiet", "--date-format=now"]);
        import.stdin(stream).line()
    }

    /// Moves the run's ref and the branches together, or nothing.
    pub fn push(
        &self,
        id: &str,
        from: Option<&str>,
        to: &str,
        branches: &[BranchUpdate],
    ) -> Result<Push> {
        let heads = branches.iter();
        let heads =
            heads.map(|it| (format!("refs/heads/{}", it.name), it.from.as_deref(), &*it.to));
        let updates: Vec<_> = [(ref_of(id), from, to)].into_iter().chain(heads).collect();
        let leases = updates.iter().map(|(name, from, _)| {
            format!("--force-with-lease={name}:{}", from.unwrap_or_default())
        });
        let push = self.git()?.args(["push", "--porcelain", "--no-follow-tags", "--no-verify"]);
        let push = push.args(["--no-signed", "--recurse-submodules=no"]).args(leases);
        let push = push.args((!branches.is_empty()).then_some("--atomic"));
        let specs = updates.iter().map(|(name, _, to)| format!("{to}:{name}"));
        let output = push.args(["--", &self.remote.target]).args(specs).output()?;
        if output.status.success() {
            return Ok(Push::Done);
        }
        let rows = line(&output.stdout);
        let refused = rows.lines().filter(|row| row.starts_with("!\t"));
        let reasons: Vec<&str> = refused.filter_map(|row| row.rsplit('\t').next()).collect();
        let reason = format!("{}\n{}", reasons.join("\n"), line(&output.stderr)).trim().to_owned();
        match self.tip(id)?.as_deref() {
            // The connection broke after the remote had taken it.
            Some(tip) if tip == to => Ok(Push::Done),
            tip if tip != from => Ok(Push::Overtaken),
            _ if !branches.is_empty() && !reasons.is_empty() => Ok(Push::BranchRefused(reason)),
            _ => Err(GitError::Failed { command: "push".into(), output: reason }),
        }
    }

    /// Sends those of Git LFS's files that are not among the `sent`, and adds them there.
    pub fn push_large_files(&self, sent: &mut Vec<String>) -> Result<()> {
        let files = walkdir::WalkDir::new(self.repo.common_dir().join("lfs/objects"));
        let files = files.into_iter().flatten().filter(|it| it.file_type().is_file());
        let ids = files.map(|it| it.file_name().to_string_lossy().into_owned());
        let new: Vec<String> = ids.filter(|id| !sent.contains(id)).collect();
        for batch in new.chunks(500) {
            self.git()?
                .args(["lfs", "push", "--object-id", &self.remote.target])
                .args(batch)
                .run()?;
        }
        sent.extend(new);
        Ok(())
    }

    /// Those that the remote lacks for this commit.
    pub fn push_large_files_of(&self, commit: &str) -> Result<()> {
        if self.repo.common_dir().join("lfs/objects").exists() {
            self.git()?.args(["lfs", "push", &self.remote.target, commit]).run()?;
        }
        Ok(())
    }

    /// Here and on the remote, unless the run has moved on from `tip`.
    pub fn remove(&self, id: &str, tip: &str) -> Result<()> {
        if matches!(self.push(id, Some(tip), "", &[])?, Push::Overtaken) && self.tip(id)?.is_some()
        {
            let output = "the run has just been saved again".into();
            return Err(GitError::Failed { command: "push".into(), output });
        }
        self.repo.git().args(["update-ref", "-d", &ref_of(id)]).run().map(drop)
    }

    pub fn read(&self, commit: &str, name: &str) -> Result<Option<Vec<u8>>> {
        let objects = Objects::open(&self.repo)?;
        let entry = objects.file(&objects.tree_of(commit)?, &RepoPath::new(name))?;
        entry.map(|entry| objects.read(entry)).transpose()
    }

    /// Visits each file that differs, in the order of their names. A commit that is gone counts as empty.
    pub fn compare(
        &self,
        from: Option<&str>,
        to: &str,
        mut visit: impl FnMut(&RepoPath, Option<SavedFile>) -> Result<()>,
    ) -> Result<()> {
        let objects = Objects::open(&self.repo)?;
        let from = from.and_then(|commit| objects.tree_of(commit).ok());
        let from = from.map_or_else(|| self.repo.empty_tree(), Ok)?;
        for change in objects.changes(&from, &objects.tree_of(to)?)? {
            let file = change.new.filter(|entry| entry.is_regular()).map(|entry| {
                let is_executable = entry.mode & 0o100 != 0;
                objects.read(entry).map(|bytes| SavedFile { bytes, is_executable })
            });
            visit(&change.name, file.transpose()?)?;
        }
        Ok(())
    }

    /// With no hooks, since nothing would confine them. A transfer that stalls is given up.
    fn git(&self) -> Result<Git> {
        let settings =
            ["core.hooksPath=/dev/null", "http.lowSpeedLimit=1", "http.lowSpeedTime=120"];
        Ok(self.repo.users_git()?.with(&settings).reaching(&self.remote))
    }
}

pub(crate) fn ref_of(id: &str) -> String {
    format!("{REFS}{id}")
}

/// In the language of `git fast-import`. It prints the commit's id, and leaves no ref.
fn write_import(
    file: &mut File,
    earlier: Option<&str>,
    also: &[String],
    edits: &Edits,
) -> std::io::Result<()> {
    let mut out = std::io::BufWriter::new(&mut *file);
    let draft = ref_of("draft/new");
    writeln!(
        out,
        "commit {draft}\nmark :1\ncommitter wf <wf@example.invalid> now\ndata 5\nSave\n"
    )?;
    earlier.iter().try_for_each(|commit| writeln!(out, "from {commit}"))?;
    also.iter().try_for_each(|commit| writeln!(out, "merge {commit}"))?;
    let quoted = |name: &RepoPath| -> String {
        name.bytes().iter().map(|byte| format!("\\{byte:03o}")).collect()
    };
    // A folder comes before the files in it, so one can be emptied and filled again.
    for (name, file) in edits {
        let Some(SavedFile { bytes, is_executable }) = file else {
            writeln!(out, "D \"{}\"", quoted(name))?;
            continue;
        };
        let mode = if *is_executable { "100755" } else { "100644" };
        writeln!(out, "M {mode} inline \"{}\"\ndata {}", quoted(name), bytes.len())?;
        out.write_all(bytes)?;
    }
    writeln!(out, "\nget-mark :1\nreset {draft}")?;
    out.flush()?;
    drop(out);
    std::io::Seek::rewind(file)
}
