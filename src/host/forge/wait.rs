//! What a wait makes of a pull request, and how long it pauses. No clock and no forge is asked here.

use std::time::Duration;

use self::HeadOwner::{Foreign, Ours, Outdated};
use super::{CheckState, Mergeable, Pull, Review, State};

const LEAST_PAUSE: Duration = Duration::from_millis(20);
const MOST_POLLS_IN_A_PAUSE: u32 = 12;

/// How the head that the forge shows relates to what the run pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HeadOwner {
    Ours,
    /// The forge has not caught up with the branch, so its checks are of another commit.
    Outdated,
    /// Someone else has pushed.
    Foreign,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum WaitDecision {
    /// An outcome of the step, and why.
    Over(&'static str, String),
    /// What is waited for, as a clause.
    Waiting(String),
    /// The same, where only a person can bring that about.
    ForPerson(String),
}

/// What ends a wait in which nothing goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WaitGoal {
    /// The checks have passed, whether or not it could be merged.
    Checks,
    Ready,
    Finished,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WaitPolicy {
    pub poll: Duration,
    pub grace: Duration,
    pub limit: Option<Duration>,
    pub goal: WaitGoal,
}

impl WaitPolicy {
    /// `waited` counts from when the forge first showed the run's head.
    pub fn decide(&self, pull: &Pull, head: HeadOwner, waited: Duration) -> WaitDecision {
        let over = |outcome, why: &str| WaitDecision::Over(outcome, why.into());
        let waiting = |why: &str| WaitDecision::Waiting(why.into());
        let for_person = |why: &str| WaitDecision::ForPerson(why.into());
        let names = |state| pull.check_names(state).unwrap_or_default();
        match (pull.state, head) {
            (State::Merged, _) => return over("merged", ""),
            (State::Closed, _) => return over("closed", "it was closed without a merge"),
            (_, Outdated) => return waiting("the forge does not show the last push yet"),
            (_, Foreign) => return over("behind", "someone else has pushed to the branch"),
            (State::Open, Ours) => {}
        }
        let is_early = !pull.checks_complete && waited < self.grace;
        let needs_merge = self.goal != WaitGoal::Checks;
        match (&pull.mergeable, pull.check_state(), pull.review) {
            (Mergeable::Conflict, ..) => over("conflict", "it conflicts with its base"),
            (_, Some(CheckState::Failed), _) => {
                over("failed", &format!("checks failed: {}", names(CheckState::Failed)))
            }
            (.., Review::Changes) => over("changes", "a review asks for changes"),
            (Mergeable::Behind, ..) if needs_merge => over("behind", "its base has moved"),
            (_, Some(CheckState::Pending), _) => {
                waiting(&format!("checks are pending: {}", names(CheckState::Pending)))
            }
            (_, None, _) if is_early => waiting("no check has reported yet"),
            (.., Review::Required) if needs_merge => for_person("a review is required"),
            (Mergeable::Unknown, ..) if needs_merge => {
                waiting("the forge is working out whether it can merge")
            }
            (Mergeable::Blocked(why), ..) if needs_merge => for_person(why),
            _ if is_early => waiting("more checks may appear until the grace is over"),
            _ if self.goal == WaitGoal::Finished => for_person("it is ready, but not merged"),
            _ => over("done", ""),
        }
    }

    /// What remains of the limit, if there is one.
    pub fn left(&self, waited: Duration) -> Option<Duration> {
        self.limit.map(|limit| limit.saturating_sub(waited))
    }

    /// The pause before the next look, or `None` once the limit has passed. It follows from the
    /// time waited alone, so a restart does not set it back.
    pub fn pause(&self, waited: Duration) -> Option<Duration> {
        let poll = self.poll.max(LEAST_PAUSE);
        let pause = (waited / 2).clamp(poll, poll.saturating_mul(MOST_POLLS_IN_A_PAUSE));
        let grace_left = self.grace.checked_sub(waited).filter(|left| !left.is_zero());
        let pause = grace_left.into_iter().chain(self.left(waited)).fold(pause, Duration::min);
        Some(pause).filter(|pause| !pause.is_zero())
    }
}

#[cfg(test)]
mod tests {
    use super::CheckState::{Failed, Passed, Pending};
    use super::*;
    use crate::host::forge::Check;

    const USUAL: WaitPolicy = WaitPolicy {
        poll: Duration::from_secs(5),
        grace: Duration::from_secs(60),
        limit: None,
        goal: WaitGoal::Ready,
    };

    fn pull(checks: &[CheckState], review: Review, mergeable: Mergeable) -> Pull {
        let check = |&state| Check { name: "ci".into(), url: "".into(), summary: "".into(), state };
        Pull { checks: checks.iter().map(check).collect(), review, mergeable, ..Pull::default() }
    }

    fn outcome(policy: WaitPolicy, pull: &Pull, head: HeadOwner, seconds: u64) -> &'static str {
        match policy.decide(pull, head, Duration::from_secs(seconds)) {
            WaitDecision::Over(outcome, _) => outcome,
            WaitDecision::Waiting(_) => "wait",
            WaitDecision::ForPerson(_) => "person",
        }
    }

    #[test]
    fn what_needs_work_comes_before_what_needs_time() {
        for (checks, review, mergeable, expected) in [
            (&[Passed][..], Review::Approved, Mergeable::Yes, "done"),
            (&[Passed, Pending], Review::None, Mergeable::Yes, "wait"),
            (&[Pending, Failed], Review::Changes, Mergeable::Behind, "failed"),
            (&[Failed], Review::None, Mergeable::Conflict, "conflict"),
            (&[Pending], Review::Changes, Mergeable::Behind, "changes"),
            (&[Pending], Review::Required, Mergeable::Behind, "behind"),
            (&[Passed], Review::Required, Mergeable::Yes, "person"),
            (&[Passed], Review::None, Mergeable::Unknown, "wait"),
            (&[Passed], Review::None, Mergeable::Blocked("it is a draft".into()), "person"),
        ] {
            let pull = pull(checks, review, mergeable);
            assert_eq!(outcome(USUAL, &pull, Ours, 60), expected, "{pull:?}");
        }
    }

    #[test]
    fn only_a_failure_is_believed_before_the_grace_is_over() {
        for goal in [WaitGoal::Checks, WaitGoal::Ready] {
            let policy = WaitPolicy { goal, ..USUAL };
            for checks in [&[][..], &[Passed]] {
                let pull = pull(checks, Review::Approved, Mergeable::Yes);
                assert_eq!(outcome(policy, &pull, Ours, 59), "wait");
                assert_eq!(outcome(policy, &pull, Ours, 60), "done");
                assert_eq!(
                    outcome(policy, &Pull { checks_complete: true, ..pull }, Ours, 0),
                    "done"
                );
            }
            let failed = pull(&[Failed], Review::None, Mergeable::Yes);
            assert_eq!(outcome(policy, &failed, Ours, 0), "failed");
        }
    }

    #[test]
    fn the_checks_of_another_head_do_not_count_but_its_end_does() {
        for checks in [[Passed], [Failed]] {
            let open = pull(&checks, Review::None, Mergeable::Yes);
            assert_eq!(outcome(USUAL, &open, Outdated, 999), "wait");
            assert_eq!(outcome(USUAL, &open, Foreign, 0), "behind");
            for (state, end) in [(State::Merged, "merged"), (State::Closed, "closed")] {
                assert_eq!(outcome(USUAL, &Pull { state, ..open.clone() }, Foreign, 0), end);
            }
        }
    }

    #[test]
    fn until_finished_waits_past_ready_but_not_past_a_failure() {
        let policy = WaitPolicy { goal: WaitGoal::Finished, ..USUAL };
        for (check, expected) in [(Passed, "person"), (Failed, "failed")] {
            let pull = pull(&[check], Review::None, Mergeable::Yes);
            assert_eq!(outcome(policy, &pull, Ours, 60), expected);
        }
    }

    #[test]
    fn until_checks_waits_for_neither_approval_nor_a_way_to_merge() {
        let policy = WaitPolicy { goal: WaitGoal::Checks, ..USUAL };
        let draft = || Mergeable::Blocked("it is a draft".into());
        for (checks, review, mergeable, expected) in [
            (&[Passed][..], Review::Required, draft(), "done"),
            (&[Passed], Review::None, Mergeable::Unknown, "done"),
            (&[Passed], Review::None, Mergeable::Behind, "done"),
            (&[], Review::None, draft(), "done"),
            (&[Passed, Pending], Review::None, draft(), "wait"),
            (&[Failed], Review::None, draft(), "failed"),
            (&[Passed], Review::Changes, draft(), "changes"),
            (&[Passed], Review::None, Mergeable::Conflict, "conflict"),
        ] {
            let pull = pull(checks, review, mergeable);
            assert_eq!(outcome(policy, &pull, Ours, 60), expected, "{pull:?}");
        }
    }

    #[test]
    fn pauses_grow_to_twelve_polls_and_end_at_the_grace_and_the_limit() {
        let policy = WaitPolicy { limit: Some(Duration::from_secs(1000)), ..USUAL };
        let pause = |waited| policy.pause(Duration::from_secs(waited)).map(|it| it.as_secs());
        let pauses = [0, 20, 58, 60, 500, 990].map(pause);
        assert_eq!(pauses, [5, 10, 2, 30, 60, 10].map(Some));
        assert_eq!([1000, 2000].map(pause), [None, None]);
    }

    #[test]
    fn extreme_polls_neither_spin_nor_overflow() {
        let pause =
            |poll| WaitPolicy { poll, grace: Duration::ZERO, ..USUAL }.pause(Duration::ZERO);
        assert_eq!(pause(Duration::ZERO), Some(LEAST_PAUSE));
        assert_eq!(pause(Duration::MAX), Some(Duration::MAX));
    }
}
