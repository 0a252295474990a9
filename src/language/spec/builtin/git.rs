//! The operations of the `git` step.

use super::*;

const PATHS: KindAndDoc = (TEXTS, "Includes only the files that match one of these globs.");
const EXCEPT: KindAndDoc = (TEXTS, "Leaves out the files that match one of these globs.");

steps! {
    /// Gives the uncommitted files, the current branch and its commit.
    GitStatus = "git" / "status" -> StatusResult {
        checkout: Flag = (KeyKind::Flag, "Looks at the user's checkout instead of the workspace."),
    } changes_tree: false;

    /// Records the work tree as a snapshot, with untracked files but not ignored ones. It changes no file.
    GitSnapshot = "git" / "snapshot" -> String {
        of: Option<String> = (TEXT, "The snapshot to start from, by default the work tree."),
        except: Option<Vec<String>> =
            (TEXTS, "Leaves out the files that match one of these globs."),
        undo: Option<Vec<String>> =
            (TEXTS, "Files to record as they were in the snapshot `since`."),
        since: Option<String> = (TEXT, "The snapshot from which `undo` takes its files."),
        keep: Option<String> =
            (TEXT, "A regular expression. `undo` leaves alone each unindented block whose first \
                    line matches, such as inline tests."),
    } is_untrusted: false, needs: &[("undo", "since"), ("since", "undo"), ("keep", "undo")],
    changes_tree: false;

    /// Compares two snapshots.
    GitDiff = "git" / "diff" -> DiffResult {
        from: String = (TEXT, "The earlier snapshot."),
        to: Option<String> = (TEXT, "The later snapshot, by default the work tree."),
        paths: Option<Vec<String>> = PATHS,
        except: Option<Vec<String>> = EXCEPT,
        save: Option<String> = (KeyKind::Path, "A file to write the patch to."),
    } changes_tree: false;

    /// Lists the agents' work that no commit can hold, such as ignored files that the change needs.
    GitUncommittable = "git" / "uncommittable" -> Paths {
        since: Option<String> =
            (TEXT, "The snapshot at which the change began, by default `HEAD`."),
    } changes_tree: false;

    /// Puts files back as they are in a snapshot, and saves what that discards as a patch.
    GitRestore = "git" / "restore" -> RestoreResult {
        from: String = (TEXT, "The snapshot to restore the files from."),
        paths: Option<Vec<String>> = PATHS,
        except: Option<Vec<String>> = EXCEPT,
    };

    /// Commits the changed files, through the repository's hooks.
    GitCommit = "git" / "commit" -> CommitResult {
        message: String = (KeyKind::Template, "The commit message."),
        report: Option<String> =
            (KeyKind::Template, "Markdown that the web page shows with the commit."),
        paths: Option<Vec<String>> = PATHS,
        except: Option<Vec<String>> = EXCEPT,
    } outcomes: &[FAIL], is_untrusted: false;

    /// Fetches the remote's default branch, and the remote's copy of the current branch.
    GitFetch = "git" / "fetch" -> FetchResult { remote: Option<String> = REMOTE };

    /// Creates or reuses a git worktree, and moves the run into it.
    GitWorktree = "git" / "worktree" -> WorktreeResult {
        path: String = (KeyKind::Path, "The worktree's directory."),
        branch: String = (KeyKind::Template, "The branch to check out in the worktree."),
        from: String = (TEXT, "The commit at which the branch starts, if it is new."),
        copy: Option<Vec<String>> =
            (TEXTS, "Globs of git-ignored files of which a new worktree needs its own copy."),
        remote: Option<String> = REMOTE,
    } outcomes: &[FAIL];

    /// Rebases the current branch.
    GitRebase = "git" / "rebase" -> RebaseResult {
        onto: String = (TEXT, "The commit to rebase onto."),
        mark: Flag =
            (KeyKind::Flag, "On a conflict, leaves conflict markers in the files, uncommitted."),
    } outcomes: &["conflict", FAIL];

    /// Pushes the current branch.
    GitPush = "git" / "push" -> PushResult {
        rewrite: Flag =
            (KeyKind::Flag, "Allows the push to replace commits that this branch once had."),
        default_branch as "default-branch": Flag =
            (KeyKind::Flag, "Allows a push to the remote's default branch."),
        remote: Option<String> = REMOTE,
    } outcomes: &["diverged", FAIL];

    /// Moves the run out of its worktree, and removes the worktree and its branch unless that would lose work.
    GitCleanup = "git" / "cleanup" -> CleanupResult {
        remote_branch as "remote-branch": Option<bool> =
            (KeyKind::Expr("bool"), "Whether to delete the branch on the remote too."),
        remote: Option<String> = REMOTE,
    } outcomes: &[FAIL];

    /// Brings the user's checkout up to the remote's default branch.
    GitFastForward = "git" / "fast-forward" -> FastForwardResult {
        remote: Option<String> = REMOTE,
    } outcomes: &[FAIL];
}

records! {
    StatusResult { files: Paths, branch: String, head: String }
    DiffResult { files: Paths, added: Paths, deleted: Paths, patch: String, large: bool }
    RestoreResult { files: Paths, saved: String }
    CommitResult { id: String, made: bool }
    FetchResult { remote: String, base: String, head: String, theirs: String }
    WorktreeResult { path: String, branch: String, made: bool }
    RebaseResult { head: String, moved: bool, files: Paths }
    PushResult { branch: String, head: String }
    CleanupResult { path: String, removed: bool }
    FastForwardResult { head: String, moved: bool }
}
