//! The service's comments on an issue, and those of the people who direct its run.

use super::poll::Poll;
use super::record::{Order, Posted};
use super::supervision::Recovery;
use super::texts;
use crate::host::forge::ForgeError;
use crate::host::git::digest;
use crate::host::tracker::{Comment, Issue, Tracker, own_comment};
use crate::runtime::Silent;
use crate::runtime::background::SubmitError;
use crate::runtime::remote::{self, Client};
use crate::runtime::store::{LONGEST_COMMENT, OpenQuestion, Run, RunStatus};
use crate::runtime::{Answer, CapChoices, Request, Result};
use crate::shared::text::{cut_after, normalize, plain};

/// The name of the comment that says how the run stands.
pub(super) const STATUS: &str = "status";
pub(super) const COMMAND: &str = "/wf";
pub(super) const RESUME: &str = "resume";

/// What has come of a command.
enum Outcome {
    Done,
    /// The run cannot take it at this moment.
    Later,
    Refused(String),
}

impl Order {
    fn key_start(&self, name: &str) -> String {
        format!("{name} {:.12} ", digest(self.event.as_bytes()))
    }

    /// Someone may have deleted the status comment, which must then be posted again.
    pub fn forget_deleted_status(&mut self, issue: &Issue) {
        let is_there = |posted: &Posted| issue.comments.iter().any(|it| it.id == posted.id);
        self.posted.retain(|name, posted| name != STATUS || is_there(posted));
    }

    /// The status comments of every service, oldest first.
    pub fn claims<'i>(&self, issue: &'i Issue) -> impl Iterator<Item = &'i Comment> + use<'i> {
        let start = self.key_start(STATUS);
        issue.comments.iter().filter(move |it| it.key().is_some_and(|key| key.starts_with(&start)))
    }
}

impl Poll<'_> {
    pub(super) fn key(&self, order: &Order, name: &str) -> String {
        format!("{}{:.12}", order.key_start(name), self.service.owner)
    }

    /// Whether the first status comment is another service's.
    pub(super) fn is_taken(&self, order: &Order, issue: &Issue) -> bool {
        order.claims(issue).next().is_some_and(|first| !self.is_own_status(order, first))
    }

    pub(super) fn is_own_status(&self, order: &Order, comment: &Comment) -> bool {
        comment.key() == Some(&self.key(order, STATUS))
            || order.posted.get(STATUS).is_some_and(|posted| posted.id == comment.id)
    }

    /// Makes the comment of this name say `text`. `issue` is as this poll has read it, if it has.
    pub(super) async fn say(
        &self,
        order: &mut Order,
        issue: Option<&Issue>,
        name: &str,
        text: &str,
    ) -> Result<()> {
        let (id, key) = (&order.issue.id, self.key(order, name));
        let body = own_comment(&key, text);
        let digest = digest(body.as_bytes());
        let known = match order.posted.get(name) {
            Some(posted) if posted.digest == digest => return Ok(()),
            Some(posted) => Some(posted.id.clone()),
            // A kill may have come between posting it and storing that.
            None => {
                let fresh = if issue.is_none() { self.tracker.read(id).await? } else { None };
                let mut comments = issue.or(fresh.as_ref()).into_iter().flat_map(|it| &it.comments);
                comments.find(|it| it.key() == Some(&key)).map(|it| it.id.clone())
            }
        };
        let posted = match known {
            Some(comment) => self.tracker.edit_comment(id, &comment, &body).await.map(|()| comment),
            None => self.tracker.comment(id, &body).await,
        };
        match &posted {
            Ok(id) => drop(order.posted.insert(name.into(), Posted { id: id.clone(), digest })),
            Err(ForgeError::Outage(_)) => {}
            // Someone may have deleted it.
            Err(_) => drop(order.posted.remove(name)),
        }
        Ok(posted.map(drop)?)
    }

    /// A request whose reply was lost may have taken effect only after it was sent again.
    pub(super) async fn remove_repeats(&self, order: &Order, issue: &Issue) -> Result<()> {
        for (name, posted) in &order.posted {
            let key = self.key(order, name);
            let copies = || issue.comments.iter().filter(|it| it.key() == Some(&key));
            let has_original = copies().any(|it| it.id == posted.id);
            for repeat in copies().filter(|it| has_original && it.id != posted.id) {
                self.tracker.delete_comment(&order.issue.id, &repeat.id).await?;
            }
        }
        Ok(())
    }

    /// Posts each open question, and adds its answer once it has one, wherever that was given.
    pub(super) async fn ask(
        &self,
        order: &mut Order,
        run: &Run,
        run_status: &RunStatus,
        issue: Option<&Issue>,
    ) -> Result<()> {
        for open in &run_status.questions {
            if order.asked.iter().all(|asked| asked.id != open.id) {
                self.log(
                    order,
                    &format!("the run `{}` asks: {}", run.id, plain(&open.question.text)),
                );
                order.asked.push(open.clone());
            }
        }
        let unfinished = if order.asked.is_empty() { Vec::new() } else { run.unfinished_tasks()? };
        let is_open = |it: &OpenQuestion| {
            !run_status.status.is_final() && unfinished.iter().any(|task| task.id == it.task)
        };
        let is_alone = order.asked.iter().filter(|it| is_open(it)).count() == 1;
        let last = order.asked.last().map(|it| it.id.clone());
        for asked in order.asked.clone() {
            let text = match is_open(&asked) {
                true => texts::question(&asked, is_alone && last.as_ref() == Some(&asked.id)),
                false => texts::closed_question(&asked, run.answer_to(asked.task)?.as_deref()),
            };
            self.say(order, issue, &asked.id, &text).await?;
        }
        Ok(())
    }

    /// Passes on what people with write access have written, in order. Says whether that was all.
    pub(super) async fn listen(&self, order: &mut Order, run: &Run, issue: &Issue) -> Result<bool> {
        let heard = run.heard()?;
        for comment in issue.trusted_comments() {
            let text = normalize(&comment.body);
            let is_known = heard.contains(&comment.id) || order.settled.contains(&comment.id);
            if is_known || text.trim().is_empty() || run.status()?.status.is_final() {
                continue;
            }
            let Some(words) = command(&text) else {
                let text = format!("{} wrote on the issue:\n\n{}", comment.author, text.trim());
                let text = cut_after(&text, LONGEST_COMMENT - 1, "…");
                if run.folder().is_mirror() {
                    let client = Client::new(self.service.watch.project, &Silent)?;
                    client.post(run, &comment.id, remote::Order::Comment(text))?;
                    order.settled.insert(comment.id.clone());
                } else {
                    run.hear(&comment.id, &text)?;
                }
                self.log(order, &format!("passed on a comment by {}.", plain(&comment.author)));
                continue;
            };
            match self.obey(order, run, issue, comment, words)? {
                Outcome::Done => {}
                Outcome::Later => return Ok(false),
                Outcome::Refused(why) => {
                    let name = format!("reply-{:.12}", digest(comment.id.as_bytes()));
                    self.say(order, Some(issue), &name, &why).await?;
                }
            }
            order.settled.insert(comment.id.clone());
        }
        Ok(true)
    }

    fn obey(
        &self,
        order: &mut Order,
        run: &Run,
        issue: &Issue,
        comment: &Comment,
        words: &str,
    ) -> Result<Outcome> {
        // A command answers a question that its author could see, so never a later one.
        let earlier = issue.comments.iter().take_while(|it| it.id != comment.id);
        let asked_in = |it: &Comment| {
            order.asked.iter().find(|asked| it.key() == Some(&self.key(order, &asked.id)))
        };
        let earlier: Vec<&OpenQuestion> = earlier.filter_map(asked_in).collect();
        let (first, rest) = first_word(words);
        let named = earlier.iter().find(|asked| asked.id.eq_ignore_ascii_case(first));
        let (choice, text) = if named.is_some() { first_word(rest) } else { (first, rest) };
        let question = named.or(earlier.last()).map(|asked| (*asked).clone());
        if choice.eq_ignore_ascii_case(RESUME)
            && let Some(recovery) = self.recovery(order, run)?
        {
            if recovery == Recovery::AtCap {
                return Ok(Outcome::Refused(texts::at_cap(&run.id)));
            }
            order.resumes = 0;
            self.log(order, &format!("{} resumes the run.", plain(&comment.author)));
            return Ok(self
                .resume(run)
                .map_or_else(|why| Outcome::Refused(texts::not_taken(&why)), |()| Outcome::Done));
        }
        let Some(asked) = question else { return Ok(Outcome::Refused(texts::NO_QUESTION.into())) };
        // The question's own comment says which answer came first.
        if run.unfinished_tasks()?.iter().all(|task| task.id != asked.task) {
            return Ok(Outcome::Done);
        }
        let offer = asked
            .question
            .choices
            .iter()
            .find(|it| it.name.to_lowercase() == choice.to_lowercase());
        let Some(offer) = offer.filter(|it| !it.needs_text || !text.is_empty()) else {
            return Ok(Outcome::Refused(texts::misfit(&asked)));
        };
        if run.is_live() || run.status()?.questions.iter().all(|open| open.id != asked.id) {
            return Ok(Outcome::Later);
        }
        let answer = Answer {
            choice: offer.name.clone(),
            text: text.into(),
            question: Some(asked.id.clone()),
            about: None,
        };
        let submitted = self.submit(&Request::Answer {
            id: run.id.clone(),
            answer,
            caps: CapChoices::default(),
        });
        Ok(match (submitted, run.answer_to(asked.task)?) {
            (_, Some(choice)) => {
                self.log(order, &format!("the question {} is answered with `{choice}`.", asked.id));
                Outcome::Done
            }
            (Err(why), None) if why != SubmitError::Silent.to_string() && !run.is_live() => {
                Outcome::Refused(texts::not_taken(&why))
            }
            _ => Outcome::Later,
        })
    }
}

/// What follows `/wf`, if the comment starts with that.
fn command(text: &str) -> Option<&str> {
    let (first, rest) = first_word(text);
    first.eq_ignore_ascii_case(COMMAND).then_some(rest)
}

/// People copy a command with the backticks around it, and end a word with a comma or a colon.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word.trim_matches('`').trim_end_matches([',', ':', '.']), rest.trim())
}
