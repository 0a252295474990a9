//! What each operation of a step does. The grammar describes only its keys.

const SUMMARIES: &str = "\
git/status: Gives the uncommitted files, the current branch and its commit.
git/snapshot: Records the work tree as a snapshot, with untracked files but not ignored ones. It changes no file.
git/diff: Compares two snapshots.
git/uncommittable: Lists the agents' work that no commit can hold, such as ignored files that the change needs.
git/restore: Puts files back as they are in a snapshot, and saves what that discards as a patch.
git/commit: Commits the changed files, through the repository's hooks.
git/fetch: Fetches the remote's default branch, and the remote's copy of the current branch.
git/worktree: Creates or reuses a git worktree, and moves the run into it.
git/rebase: Rebases the current branch.
git/push: Pushes the current branch.
git/cleanup: Moves the run out of its worktree, and removes the worktree and its branch unless that would lose work.
git/fast-forward: Brings the user's checkout up to the remote's default branch.
git/catch-up: In an item of a queue, merges in the work that other items have landed.
git/land: In an item of a queue, gives the item's work to the run's workspace.
pr/open: Opens a pull request from the current branch, or reuses the one that is open.
pr/find: Finds the branch's open pull request, or else its latest one. If there is none, `number` is 0.
pr/update: Replaces the title or the description.
pr/status: Reads the state of the pull request once. The outcome is `done` if it is open.
pr/wait: Waits for the pull request's checks and reviews.
pr/auto-merge: Asks the forge to squash-merge the pull request when it is ready.
pr/merge: Squash-merges the commit that the run pushed.
pr/close: Closes the pull request without a merge.
issue/read: Reads the issue. The outcome is `fail` if there is none.
issue/comment: Posts a comment on the issue.
issue/label: Removes and then adds labels.
issue/close: Closes the issue if it is open.";

pub(super) fn summary(label: &str) -> &'static str {
    let found = SUMMARIES.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
    found.unwrap_or_else(|| panic!("add a line on `{label}` to {}", file!()))
}
