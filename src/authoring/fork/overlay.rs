//! A new overlay: a header, and examples that are commented out.

use std::path::Path;

use super::examples::{self, quote};
use super::origin::{Origin, relative};
use super::record::{ForkKind, Record};
use super::{Forked, Result, WORKFLOWS, convert, copy, disk, file_of};
use crate::language::spec::{Files, Pinned, grammar};
use crate::language::syntax::Language;
use crate::language::{bundled, check};

pub(crate) fn overlay(root: &Path, origin: &Origin, language: Language) -> Result<Forked> {
    let (name, base) = (origin.name(), &origin.workflow);
    if let Some(existing) = file_of(root, name) {
        return Err(copy::already_forked(name, &existing).into());
    }
    let file = format!("{WORKFLOWS}/{name}.{}", language.extension());
    let extends = match base.file.strip_prefix(bundled::PREFIX) {
        Some(_) if bundled::workflow(name).as_ref() == Some(&base.file) => {
            format!("{}{name}", bundled::PREFIX)
        }
        Some(_) => base.file.clone(),
        None => relative(&root.join(WORKFLOWS), &root.join(&base.file)),
    };
    let header = format!(
        "// Only what differs from the base stands here, so its improvements keep arriving.\n\
         // To use an example, remove the comment marks from its lines and run `wf validate`.\n\
         workflow {} format=1 extends={}\n",
        quote(&base.name.value),
        quote(&extends)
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
    Ok(Forked {
        name: name.to_owned(),
        origin: base.file.clone(),
        record: Record::path(name),
        written: vec![file.clone()],
        shared: Vec::new(),
        file,
    })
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
