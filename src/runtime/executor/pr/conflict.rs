//! Finding a conflict of which the forge cannot be sure.

use std::time::{Duration, Instant};

use super::PrContext;
use crate::host::forge::{Base, Mergeable, Pull};

/// The forge may merge otherwise than git does here, so a doubt that lasts is a conflict too.
const LONGEST_DOUBT: Duration = Duration::from_secs(120);

/// Since when the forge has been unable to merge one head into one base.
#[derive(Default)]
pub(super) struct Doubt(Option<(Base, String, Instant)>);

impl Doubt {
    fn age(&mut self, pull: &Pull) -> Duration {
        let base = pull.may_conflict_with.as_ref().filter(|_| pull.mergeable == Mergeable::Unknown);
        let same = self.0.take().filter(|it| Some(&it.0) == base && it.1 == pull.head);
        self.0 = same.or_else(|| Some((base?.clone(), pull.head.clone(), Instant::now())));
        self.0.as_ref().map_or(Duration::ZERO, |(.., since)| since.elapsed())
    }
}

impl PrContext<'_> {
    pub(super) async fn has_unreported_conflict(&self, pull: &Pull, doubt: &mut Doubt) -> bool {
        if doubt.age(pull) > LONGEST_DOUBT {
            return true;
        }
        let Some(base) = pull.may_conflict_with.clone() else { return false };
        let (remote, head) = (self.remote.clone(), pull.head.clone());
        let conflicts = self.executor.with_supervised_git(move |repo, git| {
            let head = repo.commit_named(&head)?;
            if repo.commit_named(&base.tip).is_err() {
                repo.client(git, &remote).fetch_if_there(&base.branch)?;
            }
            repo.conflicts(&repo.commit_named(&base.tip)?, &head)
        });
        // A commit may be out of reach, or git too old. Then time decides.
        conflicts.await.unwrap_or(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubt_ages_only_while_the_forge_works_on_the_same_two_commits() {
        let base = |tip: &str| Base { branch: "main".into(), tip: tip.into() };
        let pull = |tip, head: &str, mergeable| Pull {
            may_conflict_with: Some(base(tip)),
            head: head.into(),
            mergeable,
            ..Pull::default()
        };
        let age = Duration::from_secs(10);
        for (pull, is_old) in [
            (pull("base", "head", Mergeable::Unknown), true),
            (pull("moved", "head", Mergeable::Unknown), false),
            (pull("base", "pushed", Mergeable::Unknown), false),
            (pull("base", "head", Mergeable::Blocked("it is a draft".into())), false),
        ] {
            let mut doubt = Doubt(Some((base("base"), "head".into(), Instant::now() - age)));
            assert_eq!(doubt.age(&pull) >= age, is_old, "{pull:?}");
        }
    }
}
