//! A question, asked in place.

use std::io::{self, IsTerminal, Write};

use console::{Alignment, measure_text_width, pad_str, style};

use super::keyboard::discard_typed;
use super::{colour_on_stderr, indent, paragraphs, plain, say, wrap};
use crate::engine::machine::Question;
use crate::runtime::Answer;
use crate::runtime::runner::{Signals, block_on};
use crate::runtime::store::OpenQuestion;

#[derive(Debug, PartialEq, Eq)]
pub(in crate::frontends::cli) enum Unanswered {
    /// This one is passed over.
    ForLater,
    /// The input has ended, or a signal other than Ctrl-C has come.
    Gone,
    CtrlC,
}

pub(in crate::frontends::cli) fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The details come first, so that the question is what stays on the screen.
pub(super) fn render_question(open: &OpenQuestion, colour: bool) -> String {
    let Question { text, details, about, .. } = &open.question;
    let text = style(wrap("", text.trim())).yellow().bold().force_styling(colour);
    let place = open.work_tree.as_ref().map(|root| format!("Its workspace is {}", root.display()));
    let about = if open.question.names_its_subject() { "" } else { about };
    let place = indent(&place.unwrap_or_default(), 2);
    paragraphs(&[&indent(details, 2), &place, &text.to_string(), &plain(about)])
}

/// Tells a question from the others. Empty if there are none.
pub(super) fn heading(open: &OpenQuestion, all: &[OpenQuestion], colour: bool) -> String {
    let Some(index) = all.iter().position(|it| it.id == open.id).filter(|_| all.len() > 1) else {
        return String::new();
    };
    let heading = format!("Question {} of {} ({})", index + 1, all.len(), open.id);
    style(heading).bold().force_styling(colour).to_string()
}

pub(in crate::frontends::cli) fn ask(
    open: &OpenQuestion,
    all: &[OpenQuestion],
) -> Result<Answer, Unanswered> {
    let choices = &open.question.choices;
    discard_typed();
    let colour = colour_on_stderr();
    say(format!(
        "\n{}\n",
        paragraphs(&[&heading(open, all, colour), &render_question(open, colour)])
    ));
    let widest = choices.iter().map(|offer| measure_text_width(&offer.name)).max().unwrap_or(0);
    for (index, offer) in choices.iter().enumerate() {
        let name = pad_str(&offer.name, widest, Alignment::Left, None);
        let lead = format!("  {}. {}  ", index + 1, style(name).bold().for_stderr());
        say(wrap(&lead, offer.doc.as_deref().unwrap_or_default()));
    }
    let offer = loop {
        let typed = read_line("\nYour choice (Enter to answer later): ")?;
        let named = choices.iter().find(|offer| offer.name == typed);
        match named.or_else(|| choices.get(typed.parse::<usize>().ok()?.checked_sub(1)?)) {
            Some(offer) => break offer,
            None if typed.is_empty() => return Err(Unanswered::ForLater),
            None => say("Type a choice's number or its name."),
        }
    };
    let text = read_line(if offer.needs_text {
        "In your own words (Enter to answer later): "
    } else {
        "Anything to add (Enter for nothing): "
    })?;
    if offer.needs_text && text.is_empty() {
        return Err(Unanswered::ForLater);
    }
    Ok(Answer { choice: offer.name.clone(), text, question: Some(open.id.clone()), about: None })
}

/// The run has taken over Ctrl-C for this process, so that is waited for beside the line.
fn read_line(prompt: &str) -> Result<String, Unanswered> {
    let _ = io::stderr().write_all(prompt.as_bytes());
    let (sender, line) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next()));
    let typed = block_on(async {
        let mut signals = Signals::listen()?;
        Ok(tokio::select! {
            line = line => line.ok().flatten().and_then(Result::ok).ok_or(Unanswered::Gone),
            ctrl_c = signals.next() => Err(if ctrl_c { Unanswered::CtrlC } else { Unanswered::Gone }),
        })
    });
    Ok(typed.unwrap_or(Err(Unanswered::Gone))?.trim().to_owned())
}
