//! What an agent step is given beside its task: the brief, the person's messages and earlier lessons.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::Brief;
use crate::engine::machine::TaskId;

/// How many characters of lessons one system prompt holds.
const LESSONS_ROOM: usize = 16_000;

#[derive(Debug)]
pub(crate) struct Comment {
    pub id: i64,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Lesson {
    pub task: TaskId,
    pub role: String,
    pub text: String,
}

#[derive(Debug)]
pub(crate) struct AgentContext {
    pub brief: Brief,
    /// Both are oldest first.
    pub comments: Vec<Comment>,
    pub lessons: Vec<Lesson>,
}

impl AgentContext {
    pub fn with_comments(&self, prompt: &str) -> String {
        let section = |Comment { id, text }: &Comment| {
            format!(
                "\n\n# A message from the person (comment:{id})\n\n\
                 The person who started this run has sent this since. Take it into account.\n\n{text}\n"
            )
        };
        prompt.to_owned() + &self.comments.iter().map(section).collect::<String>()
    }

    /// The newest that fit, each once, as Markdown.
    pub fn lessons(&self) -> Option<String> {
        let (mut seen, mut used) = (HashSet::new(), 0);
        let distinct: Vec<_> =
            self.lessons.iter().rev().filter(|it| seen.insert(&it.text)).collect();
        let mut lines: Vec<String> = distinct.iter().map(ToString::to_string).collect();
        lines.retain(|line| {
            used += line.chars().count();
            used <= LESSONS_ROOM
        });
        if lines.len() < distinct.len() {
            lines.push(format!("({} older lessons are left out.)\n", distinct.len() - lines.len()));
        }
        lines.reverse();
        (!lines.is_empty()).then(|| {
            format!("# Lessons\n\nAgents noted these earlier in this run.\n\n{}", lines.join("\n"))
        })
    }
}

/// An item of a list. Its further lines are indented, so that none can pass for a heading of `wf`'s.
impl fmt::Display for Lesson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.text.replace('\n', "\n    ");
        write!(f, "- {text} ({}, transcript:{})", self.role, self.task)
    }
}
