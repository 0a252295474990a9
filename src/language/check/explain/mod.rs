//! What each code means. A code's page is the source of `wf explain`, of the rules in a SARIF log
//! and of `docs/reference/checks.md`, and its examples are the code's test fixtures.
//!
//! A page is a one-line summary, prose, and the sections `## Wrong` and `## Right`. In those, a fenced
//! block is the workflow in that syntax, or a file beside it if a name follows the language.

use serde::Serialize;

use crate::language::diagnostic::{Code, Severity};

#[derive(Debug, Serialize)]
pub(crate) struct Explanation {
    pub code: Code,
    pub severity: Severity,
    pub summary: &'static str,
    pub meaning: &'static str,
    wrong: Vec<CodeBlock>,
    right: Vec<CodeBlock>,
    #[serde(skip)]
    pub markdown: &'static str,
}

#[derive(Debug, Serialize)]
struct CodeBlock {
    language: &'static str,
    file: Option<&'static str>,
    text: &'static str,
}

impl Explanation {
    pub fn all() -> impl Iterator<Item = Self> {
        Code::ALL.iter().copied().map(Self::of)
    }

    fn of(code: Code) -> Self {
        let markdown = page(code);
        let cut = |text: &'static str, at: &str| text.split_once(at).unwrap_or((text, ""));
        let (summary, rest) = cut(markdown, "\n");
        let (meaning, examples) = cut(rest, "\n## Wrong\n");
        let (wrong, right) = cut(examples, "\n## Right\n");
        let (meaning, wrong, right) = (meaning.trim(), blocks(wrong), blocks(right));
        Self { code, severity: code.severity(), summary, meaning, wrong, right, markdown }
    }

    /// For a terminal, with the examples in this language where the mistake can be made in it.
    pub fn text(&self, language: &str) -> String {
        let is_available = self.wrong.iter().any(|block| block.language == language);
        let language = if is_available { language } else { "kdl" };
        let meaning = textwrap::refill(self.meaning, 100);
        let mut text = format!("{}[{}]: {}\n\n{meaning}", self.severity, self.code, self.summary);
        for (title, blocks) in [("Wrong", &self.wrong), ("Right", &self.right)] {
            for block in blocks.iter().filter(|it| it.file.is_some() || it.language == language) {
                let title = block.file.map_or(title.to_owned(), |file| format!("with {file}"));
                text += &format!("\n\n{title}:\n\n{}", textwrap::indent(block.text, "    "));
            }
        }
        text
    }
}

fn blocks(section: &'static str) -> Vec<CodeBlock> {
    let block = |fenced: &'static str| {
        let (info, text) = fenced.split_once('\n')?;
        let mut words = info.split(' ');
        Some(CodeBlock { language: words.next()?, file: words.next(), text })
    };
    section.split("\n```").skip(1).step_by(2).filter_map(block).collect()
}

fn page(code: Code) -> &'static str {
    match code {
        Code::Syntax => include_str!("syntax.md"),
        Code::UnknownKey => include_str!("unknown-key.md"),
        Code::MissingKey => include_str!("missing-key.md"),
        Code::Duplicate => include_str!("duplicate.md"),
        Code::UnknownName => include_str!("unknown-name.md"),
        Code::MissingFile => include_str!("missing-file.md"),
        Code::TypeMismatch => include_str!("type-mismatch.md"),
        Code::InvalidValue => include_str!("invalid-value.md"),
        Code::Misplaced => include_str!("misplaced.md"),
        Code::Recursion => include_str!("recursion.md"),
        Code::UnhandledOutcome => include_str!("unhandled-outcome.md"),
        Code::UnreachableState => include_str!("unreachable-state.md"),
        Code::NoExit => include_str!("no-exit.md"),
        Code::UnboundedLoop => include_str!("unbounded-loop.md"),
        Code::DeadRoute => include_str!("dead-route.md"),
        Code::DeadStep => include_str!("dead-step.md"),
        Code::UnsetVariable => include_str!("unset-variable.md"),
        Code::TableGap => include_str!("table-gap.md"),
        Code::DeadRow => include_str!("dead-row.md"),
        Code::RequirementBroken => include_str!("requirement-broken.md"),
        Code::ShellInjection => include_str!("shell-injection.md"),
        Code::HiddenRead => include_str!("hidden-read.md"),
        Code::UntrimmedText => include_str!("untrimmed-text.md"),
        Code::Limit => include_str!("limit.md"),
        Code::Unused => include_str!("unused.md"),
        Code::BadAnchor => include_str!("bad-anchor.md"),
        Code::Weakened => include_str!("weakened.md"),
        Code::OldSyntax => include_str!("old-syntax.md"),
    }
}
