use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::*;
use crate::authoring::docs::folder::{self, PageStatus};
use crate::authoring::docs::{page, page_name, skill, skill_name};
use crate::authoring::fork::copied_from;
use crate::language::bundled;
use crate::language::check::Checked;
use crate::shared::shell::{quote, quote_path};

/// Write a Markdown page for each workflow, or check that the pages are up to date
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Workflows, folders of them, or bundled names [default: every workflow in the repository]
    files: Vec<String>,
    /// Where the pages go [default: docs/workflows in the repository, or .claude/skills]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if a page is stale, missing or left over
    #[arg(long)]
    check: bool,
    /// Write a SKILL.md that teaches a coding agent to hand work to the workflow
    #[arg(long)]
    skill: bool,
}

struct Page {
    /// The workflow's file, from the root of the repository.
    source: String,
    text: String,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let root = session.root();
        let usual = if self.skill { ".claude/skills" } else { "docs/workflows" };
        let out = self.out.as_ref().map_or(root.join(usual), |out| session.cwd.join(out));
        let shown = |path: &Path| session.shown(path);
        let io_failure = |path: &Path, error: io::Error| {
            Failure::usage(format!("cannot use {}: {error}", shown(path)))
        };

        let earlier =
            folder::generated(&out, self.skill).map_err(|error| io_failure(&out, error))?;
        let pages = self.pages(&self.workflows(session, &earlier)?, session, &out)?;
        let mut statuses = BTreeMap::new();
        for (path, page) in &pages {
            let status =
                folder::status(path, &page.text).map_err(|error| io_failure(path, error))?;
            let file = shown(path);
            if status == PageStatus::Foreign {
                return Err(Failure::usage(format!(
                    "`wf docs` did not write {file}, and leaves it alone; move it, or name another folder with --out"
                )));
            }
            let own = earlier.get(path).filter(|source| root.join(source).is_file());
            if let Some(own) = own.filter(|_| is_bundled(&page.source)) {
                let advice = format!("name another folder with --out for that of {}", page.source);
                return Err(Failure::usage(format!("{file} is the page of {own}; {advice}")));
            }
            statuses.insert(path, status);
        }
        // With some files named, the pages of other workflows are none of this command's business.
        for (path, source) in earlier.iter().filter(|(path, _)| !pages.contains_key(*path)) {
            let is_gone = !root.join(source).is_file() && !is_bundled(source);
            if self.files.is_empty() || is_gone || pages.values().any(|it| it.source == *source) {
                statuses.insert(path, PageStatus::LeftOver);
            }
        }

        for (path, status) in &statuses {
            let (found, done) = match status {
                PageStatus::Stale => ("stale", "wrote"),
                PageStatus::Missing => ("missing", "wrote"),
                PageStatus::LeftOver => ("left over", "removed"),
                PageStatus::Fresh | PageStatus::Foreign => continue,
            };
            match pages.get(*path) {
                _ if self.check => Ok(()),
                Some(page) => folder::write(path, &page.text),
                None => folder::remove(path, self.skill),
            }
            .map_err(|error| io_failure(path, error))?;
            if !session.json {
                let verb = if self.check { found } else { done };
                print(plain(&format!("{verb}: {}", shown(path))));
            }
        }
        let fails = self.check && statuses.values().any(|it| *it != PageStatus::Fresh);
        let repair = fails.then(|| self.repair(session));
        say(match &repair {
            Some(command) => format!("To bring the pages up to date, run:\n  {command}"),
            None if pages.is_empty() => {
                "found no workflow here; name a file, or one that `wf workflows` lists".into()
            }
            None => format!("{} up to date in {}", pages.len(), shown(&out)),
        });
        if session.json {
            let found =
                statuses.iter().map(|(path, it)| json!({ "file": shown(path), "found": it }));
            print_json(&json!({ "pages": found.collect::<Vec<_>>(), "repair": repair }));
        }
        Ok(Exit::failing_if(fails))
    }

    /// Those named, or else the repository's and the bundled ones that have a page already.
    fn workflows(
        &self,
        session: &Session,
        earlier: &BTreeMap<PathBuf, String>,
    ) -> Result<Vec<Checked>> {
        let valid = |found: Vec<Validated>| -> Result<Vec<Checked>> {
            found.into_iter().map(|it| it.checked.ok_or_else(|| it.diagnostics.into())).collect()
        };
        if !self.files.is_empty() {
            return valid(validation::named(session, &self.files)?);
        }
        let mut all = valid(validation::whole_repository(session)?)?;
        let kept: Vec<String> = earlier.values().filter(|it| is_bundled(it)).cloned().collect();
        for bundled in valid(validation::named(session, &kept)?)? {
            // A team's fork takes over the page of the workflow whose name it has.
            if !all.iter().any(|own| own.name.value == bundled.name.value) {
                all.push(bundled);
            }
        }
        Ok(all)
    }

    fn pages(
        &self,
        workflows: &[Checked],
        session: &Session,
        out: &Path,
    ) -> Result<BTreeMap<PathBuf, Page>> {
        let mut pages: BTreeMap<PathBuf, Page> = BTreeMap::new();
        for workflow in workflows {
            let file = &workflow.file;
            let source = session.name_from_root(file);
            let (path, text) = if self.skill {
                (out.join(skill_name(workflow)).join("SKILL.md"), skill(workflow, &source))
            } else {
                let origin = copied_from(&session.root(), &source)?;
                (out.join(page_name(workflow) + ".md"), page(workflow, &source, origin.as_ref()))
            };
            if let Some(other) = pages.get(&path) {
                return Err(Failure::usage(format!(
                    "the workflows in {} and {source} would share one page; rename one, or name the files that should have a page",
                    other.source
                )));
            }
            pages.insert(path, Page { source, text });
        }
        Ok(pages)
    }

    fn repair(&self, session: &Session) -> String {
        let mut words = vec![session.program.clone(), "docs".into()];
        words.extend(self.skill.then(|| "--skill".into()));
        words.extend(self.out.iter().map(|out| format!("--out={}", quote_path(out))));
        words.extend(self.files.iter().any(|file| file.starts_with('-')).then(|| "--".into()));
        words.extend(self.files.iter().map(|file| quote(file)));
        words.join(" ")
    }
}

fn is_bundled(source: &str) -> bool {
    source.strip_prefix(bundled::PREFIX).and_then(bundled::read).is_some()
}
