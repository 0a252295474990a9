//! The Mission Brief: a short record of what a run is for, which heads every agent's system prompt.

mod agent_context;
mod data_flow;
mod kept;
mod query;
mod visibility;

use serde::{Serialize, Serializer};

pub(crate) use self::agent_context::{AgentContext, Comment, Lesson};
pub(crate) use self::data_flow::DataFlow;
pub(crate) use self::kept::KeptEdits;
pub(crate) use self::query::Query;
pub(crate) use self::visibility::{Exposure, Visibility};
use crate::engine::machine::{Action, Reply, Task};
use crate::language::expr::Value;
use crate::language::spec::Builtin;
use crate::shared::BRIEF_FIELDS;
use crate::shared::suggest::{one_of, suggestion};
use crate::shared::text::{cut_after, normalize, one_line};

/// In Unicode scalar values.
pub(crate) const LONGEST_FIELD: usize = 2000;
/// Of a question that is recorded with its answer.
const LONGEST_QUESTION: usize = 200;
const CUT_MARK: &str = "…[truncated]";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Brief {
    texts: [String; 7],
}

/// New text for some fields. The others stay as they are.
#[derive(Debug, Clone, Default)]
pub(crate) struct Update {
    pub fields: Vec<(String, String)>,
    /// Add each text as a line, rather than replace the field.
    pub append: bool,
}

impl Update {
    /// What a person or an agent asks for, or why it is no update.
    pub fn checked(fields: Vec<(String, String)>) -> Result<Self, String> {
        if fields.is_empty() {
            let all = one_of(BRIEF_FIELDS);
            return Err(format!("the update names no field; name one or more of {all}"));
        }
        let mut names = fields.iter().map(|(name, _)| name.as_str());
        if let Some(name) = names.find(|name| !BRIEF_FIELDS.contains(name)) {
            let hint = suggestion(name, BRIEF_FIELDS);
            return Err(format!("the brief has no field {name:?}; {hint}"));
        }
        let fields = fields.into_iter().map(|(name, text)| (name, normalize(&text))).collect();
        Ok(Self { fields, append: false })
    }

    /// What a `brief` step or a recorded choice changes.
    pub fn of_reply(task: &Task, reply: &Reply) -> Option<Self> {
        let Reply::Step { outcome, message, .. } = reply else { return None };
        match &task.action {
            Action::Builtin(step @ Builtin::Brief(brief)) => {
                let texts = step.operands().into_iter();
                let fields =
                    texts.filter_map(|(name, text)| Some((name.into(), text.as_str()?.into())));
                Some(Self { fields: fields.collect(), append: brief.append.0 })
            }
            Action::Ask(question) => {
                let field =
                    question.choices.iter().find(|it| it.name == *outcome)?.record.clone()?;
                let about = if question.names_its_subject() {
                    ""
                } else {
                    &format!(" ({})", question.about)
                };
                let asked = one_line(&question.text, LONGEST_QUESTION);
                let line = format!("- {asked} The person chose {outcome}{about}. {message}");
                Some(Self { fields: vec![(field, line.trim_end().to_owned())], append: true })
            }
            _ => None,
        }
    }

    pub fn goal(goal: &Value) -> Self {
        Self { fields: vec![("goal".into(), goal.to_string())], append: false }
    }
}

impl Brief {
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        BRIEF_FIELDS.into_iter().zip(self.texts.iter().map(String::as_str))
    }

    pub fn text(&self, field: &str) -> &str {
        self.fields().find(|(name, _)| *name == field).map_or("", |(_, text)| text)
    }

    pub fn apply(&mut self, update: &Update) {
        for (field, old) in BRIEF_FIELDS.into_iter().zip(&mut self.texts) {
            let Some((_, text)) = update.fields.iter().rfind(|(name, _)| name == field) else {
                continue;
            };
            match (update.append, text.is_empty()) {
                (false, _) => *old = cut(text),
                (true, false) => *old = with_line(old, text),
                (true, true) => {}
            }
        }
    }

    /// The fields that hold anything, as Markdown.
    pub fn render(&self) -> Option<String> {
        let filled = self.fields().filter(|(_, text)| !text.trim().is_empty());
        let sections: Vec<String> =
            filled.map(|(name, text)| format!("## {name}\n\n{}", text.trim_end())).collect();
        (!sections.is_empty()).then(|| format!("# Mission Brief\n\n{}", sections.join("\n\n")))
    }
}

/// Cutting what was cut before changes nothing.
fn cut(text: &str) -> String {
    cut_after(text, LONGEST_FIELD, CUT_MARK)
}

/// In a field that is full, the oldest lines make room.
fn with_line(old: &str, line: &str) -> String {
    let length = |text: &str| text.chars().count();
    let old = old.strip_suffix('\n').unwrap_or(old);
    if old.is_empty() {
        return cut(line);
    }
    if length(old) + 1 + length(line) <= LONGEST_FIELD {
        return format!("{old}\n{line}");
    }
    let Some(mut room) = LONGEST_FIELD.checked_sub(length(CUT_MARK) + 1 + length(line)) else {
        return cut(line);
    };
    let mut kept = vec![line];
    for earlier in old.rsplit('\n').take_while(|earlier| *earlier != CUT_MARK) {
        let Some(left) = room.checked_sub(length(earlier) + 1) else { break };
        room = left;
        kept.push(earlier);
    }
    kept.push(CUT_MARK);
    kept.reverse();
    kept.join("\n")
}

impl Serialize for Brief {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields())
    }
}
