//! A new overlay: a header, and examples that are commented out.

use std::path::Path;

use super::examples::{self, quote};
use super::origin::{Origin, relative};
use super::record::{ForkKind, Record};
use super::{Forked, Result, WORKFLOWS, convert, copy, disk, file_of, stem};
use crate::language::spec::{Files, Pinned, grammar, split_prefix};
use crate::language::syntax::Language;
use crate::language::{bundled, check};

const INTRODUCTION: &str =
    "// Only what differs from the base stands here, so its improvements keep arriving.\n";

pub(crate) fn overlay(root: &Path, origin: &Origin, language: Language) -> Result<Forked> {
    let (name, base) = (origin.name(), &origin.workflow);
    let file = new_file(root, name, language)?;
    let extends = match split_prefix(&base.file).0 {
        "" => relative(&root.join(WORKFLOWS), &root.join(&base.file)),
        _ if bundled::workflow(name).as_ref() == Some(&base.file) => {
            format!("{}{name}", bundled::PREFIX)
        }
        _ => base.file.clone(),
    };
    let header = format!(
        "{INTRODUCTION}\
         // To use an example, remove the comment marks from its lines and run `wf validate`.\n{}",
        header(&base.name.value, &extends)
    );
    let write = |examples: &[String]| {
        convert("overlay.kdl", &(header.clone() + &examples.join("\n")), &grammar::FILE, language)
    };
    let are_valid = |examples: &[String]| {
        write(examples).is_ok_and(|text| {
            let mut files = Pinned::clone(&base.files);
            files.insert(file.clone(), text);
            check::check(&file, Files::Pinned(&files)).0.is_some()
        })
    };
    // A base's own rules may forbid an example.
    let mut examples = examples::of(base);
    if !are_valid(&examples) {
        examples.retain(|example| are_valid(std::slice::from_ref(example)));
    }
    let text = comment_out(&write(&examples)?, write(&[])?.lines().count(), language);
    Record::new(ForkKind::Overlay, &base.file, &base.files).write(root, name)?;
    disk::create(root, &file, &text)?;
    Ok(forked(name, file, &base.file))
}

/// Only a header, since the examples are made from the base. The first upgrade writes the record.
pub(crate) fn overlay_of_unfetched(root: &Path, base: &str, language: Language) -> Result<Forked> {
    if Language::of(base).is_none() {
        return Err(format!("`{base}` does not end in `.kdl`, `.yaml` or `.yml`").into());
    }
    let name = stem(base);
    let file = new_file(root, name, language)?;
    let text = [INTRODUCTION, &header(name, base)].concat();
    disk::create(root, &file, &convert("overlay.kdl", &text, &grammar::FILE, language)?)?;
    Ok(forked(name, file, base))
}

fn new_file(root: &Path, name: &str, language: Language) -> Result<String> {
    match file_of(root, name) {
        Some(existing) => Err(copy::already_forked(name, &existing).into()),
        None => Ok(format!("{WORKFLOWS}/{name}.{}", language.extension())),
    }
}

fn header(name: &str, extends: &str) -> String {
    format!("workflow {} format=1 extends={}\n", quote(name), quote(extends))
}

fn forked(name: &str, file: String, origin: &str) -> Forked {
    Forked {
        name: name.to_owned(),
        origin: origin.to_owned(),
        record: Record::path(name),
        written: vec![file.clone()],
        shared: Vec::new(),
        file,
    }
}

/// YAML's sections stay, empty, so that each example can be used without the others.
fn comment_out(text: &str, header_lines: usize, language: Language) -> String {
    let mark = language.comment_marker();
    let line = |(index, line): (usize, &str)| {
        let is_section = language == Language::Yaml && !line.starts_with(' ');
        let is_prose = line.is_empty() || line.trim_start().starts_with(mark);
        let stays = index < header_lines || is_section || is_prose;
        format!("{}{line}\n", if stays { "" } else { mark })
    };
    text.lines().enumerate().map(line).collect()
}
