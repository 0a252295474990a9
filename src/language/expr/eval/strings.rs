use std::collections::hash_map::Entry;
use std::sync::Arc;

use regex::Regex;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::{EvalResult, Evaluator, failure, ill_typed, lists};
use crate::language::expr::pattern::{Measure, compile, measure};
use crate::language::expr::{Builtin, Term, Value};
use crate::language::spec::normalize_path;
use crate::shared::glob::Globs;
use crate::shared::markdown;
use crate::shared::text::plain;

/// What it costs to compile a pattern, in steps.
const REGEX_STEPS: usize = 5000;
const REGEX_BYTES_PER_STEP: usize = 4;
const FOLDED_CLASS_STEPS: usize = 25_000;
const GLOB_STEPS: usize = 200;
const LINE_PAIRS_PER_STEP: usize = 16;

impl Evaluator<'_> {
    pub(super) fn string_method(
        &mut self,
        term: &Term,
        builtin: Builtin,
        text: &str,
        arguments: &[Value],
    ) -> EvalResult {
        let budget = self.budget;
        let given: usize = arguments.iter().filter_map(Value::as_str).map(str::len).sum();
        budget.bytes(text.len() + given)?;
        Ok(match (builtin, arguments) {
            (Builtin::Size, []) => text.chars().count().into(),
            (Builtin::Contains, [Value::String(part)]) => text.contains(&**part).into(),
            (Builtin::StartsWith, [Value::String(part)]) => text.starts_with(&**part).into(),
            (Builtin::EndsWith, [Value::String(part)]) => text.ends_with(&**part).into(),
            (Builtin::Matches, [Value::String(pattern)]) => {
                self.regex(term, pattern)?.is_match(text).into()
            }
            (Builtin::Find, [Value::String(pattern)]) => {
                self.regex(term, pattern)?.find(text).map(|found| found.as_str()).into()
            }
            (Builtin::FindAll, [Value::String(pattern)]) => {
                let found = self.regex(term, pattern)?.find_iter(text);
                lists::strings(found.map(|found| found.as_str()), budget)?
            }
            (Builtin::Trim, []) => text.trim().into(),
            (Builtin::TrimEnd, []) => text.trim_end().into(),
            (Builtin::Plain, []) => {
                let mut lines = String::with_capacity(text.len());
                for line in plain(text).split_inclusive('\n') {
                    lines.push_str(line.trim_end_matches([' ', '\t', '\n']));
                    lines.extend(line.ends_with('\n').then_some('\n'));
                }
                lines.into()
            }
            (Builtin::Escape, []) => markdown::escape(text).into(),
            (Builtin::Nfc, []) => text.nfc().collect::<String>().into(),
            (Builtin::Sha256, []) => {
                let digest = Sha256::digest(text);
                String::from_iter(digest.iter().map(|byte| format!("{byte:02x}"))).into()
            }
            (Builtin::ChangesFrom, [Value::String(old)]) => {
                let line_pairs = old.lines().count().saturating_mul(text.lines().count());
                budget.steps(line_pairs / LINE_PAIRS_PER_STEP)?;
                let diff = similar::TextDiff::from_lines(&**old, text);
                diff.unified_diff().missing_newline_hint(false).to_string().into()
            }
            (Builtin::LowerAscii, []) => text.to_ascii_lowercase().into(),
            (Builtin::UpperAscii, []) => text.to_ascii_uppercase().into(),
            (Builtin::Split, [Value::String(separator)]) if separator.is_empty() => {
                lists::strings(text.split_inclusive(|_| true), budget)?
            }
            (Builtin::Split, [Value::String(separator)]) => {
                lists::strings(text.split(&**separator), budget)?
            }
            (Builtin::Lines, []) => lists::strings(text.lines(), budget)?,
            (Builtin::Replace, [Value::String(old), Value::String(new)]) => {
                text.matches(&**old)
                    .try_for_each(|_| budget.steps(1).and(budget.bytes(new.len())))?;
                text.replace(&**old, new).into()
            }
            (Builtin::Substring, [start, end @ ..]) => {
                let size = text.chars().count();
                let range = lists::range(term, start, end.first().unwrap_or(&size.into()), size)?;
                text[offset(text, range.start)..offset(text, range.end)].into()
            }
            (Builtin::Tail, [count]) => {
                let count = count.as_int().and_then(|count| usize::try_from(count).ok());
                let count = count.ok_or_else(|| failure(term, "the count is negative"))?;
                text[offset(text, text.chars().count().saturating_sub(count))..].into()
            }
            (Builtin::Dirname, []) => split_path(text).0.into(),
            (Builtin::Basename, []) => split_path(text).1.into(),
            (Builtin::Stem, []) => {
                let name = split_path(text).1;
                let stem = name.rsplit_once('.').map(|(stem, _)| stem);
                stem.filter(|stem| !stem.is_empty() && name != "..").unwrap_or(name).into()
            }
            (Builtin::AsFolder, []) => match normalize_path(text) {
                path if path.is_empty() || path.ends_with('/') => path.into(),
                path => (path + "/").into(),
            },
            (Builtin::Glob, [patterns]) => self.globs(patterns)?.matches(text).into(),
            _ => return Err(ill_typed(term)),
        })
    }

    fn regex(&mut self, term: &Term, pattern: &str) -> EvalResult<&Regex> {
        self.budget.steps(4)?;
        Ok(match self.regexes.entry(pattern.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let Measure { size, folded_classes, .. } =
                    measure(pattern).map_err(|reason| failure(term, reason))?;
                self.budget.steps(REGEX_STEPS + size / REGEX_BYTES_PER_STEP)?;
                self.budget.steps(folded_classes * FOLDED_CLASS_STEPS)?;
                place.insert(compile(pattern).map_err(|reason| failure(term, reason))?)
            }
        })
    }

    fn globs(&mut self, patterns: &Value) -> EvalResult<&Globs> {
        let patterns = patterns.as_list().unwrap_or(std::slice::from_ref(patterns));
        let text =
            |value: &Value| if let Value::String(text) = value { Some(text.clone()) } else { None };
        let patterns: Vec<Arc<str>> = patterns.iter().filter_map(text).collect();
        let length: usize = patterns.iter().map(|pattern| pattern.len()).sum();
        self.budget.steps(4 + patterns.len())?;
        self.budget.bytes(length)?;
        Ok(match self.globs.entry(patterns) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                self.budget.steps(GLOB_STEPS * place.key().len() + 10 * length)?;
                let globs = Globs::new(place.key());
                place.insert(globs)
            }
        })
    }
}

/// Where the character with this index starts.
fn offset(text: &str, index: usize) -> usize {
    let mut rest = text.chars();
    if let Some(before) = index.checked_sub(1) {
        rest.nth(before);
    }
    text.len() - rest.as_str().len()
}

/// The folder and the name, as the `dirname` and `basename` programs give them.
fn split_path(path: &str) -> (&str, &str) {
    let trimmed = path.trim_end_matches('/');
    match trimmed.rsplit_once('/').map(|(folder, name)| (folder.trim_end_matches('/'), name)) {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None if trimmed.is_empty() && !path.is_empty() => ("/", "/"),
        None => (".", trimmed),
    }
}
