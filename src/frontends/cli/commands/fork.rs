use super::convert::Syntax;
use super::*;
use crate::authoring::fork::{self, Origin};
use crate::language::bundled;
use crate::language::spec::{GitFile, PinnedSources};
use crate::shared::shell::{quote, quote_path};

/// Make the team's own version of a workflow, in .wf/workflows
///
/// Writes an overlay, which holds only your differences, with examples taken from the base.
/// Nothing is ever overwritten.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A bundled workflow, a workflow's file, or git+URL#REV:PATH
    name: String,
    /// Copy the whole workflow, with its callees, prompts, schemas and scenarios
    #[arg(long)]
    copy: bool,
    /// The overlay's syntax
    #[arg(long, value_enum, default_value = "kdl", conflicts_with = "copy")]
    to: Syntax,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let repo = session.repo()?;
        // A name means the bundled workflow here, even where the team has its own.
        let file = match bundled::workflow(&self.name) {
            Some(bundled) if !session.cwd.join(&self.name).is_file() => bundled,
            _ => session.locate(&self.name)?,
        };
        if let Ok(GitFile { source, path }) = GitFile::parse(&file)
            && let Ok(pin) = PinnedSources::of(repo.root()).get(&source)
            && pin.and_then(|pin| pin.text(&path)).is_none()
        {
            return self.fork_unfetched(session, &file);
        }
        let origin = Origin::find(repo.root(), &session.cwd, &file)?;
        let forked = if self.copy {
            fork::copy(repo.root(), &origin)?
        } else {
            fork::overlay(repo.root(), &origin, self.to.into())?
        };
        session.print(&forked, &forked.file);
        if self.copy {
            let (written, shared) = (forked.written.len(), forked.shared.len());
            say(format!("Copied {}: {written} new, and {shared} there already.", forked.origin));
        }
        let (wf, name) = (&session.program, quote_path(forked.name.as_ref()));
        say(format!(
            "`{wf} run {name}` now takes this file. Edit it, check it with `{wf} validate`, and commit .wf.\n\
             `{wf} upgrade` needs {}, the record of its base.",
            forked.record
        ));
        Ok(Exit::Success)
    }

    fn fork_unfetched(self, session: &Session, base: &str) -> Result<Exit> {
        let wf = &session.program;
        if self.copy {
            let advice = format!("first run `{wf} upgrade {}`", quote(base));
            return Err(Failure::usage(format!("`{base}` has not been fetched; {advice}")));
        }
        let forked = fork::overlay_of_unfetched(&session.root(), base, self.to.into())?;
        session.print(&forked, &forked.file);
        say(format!("Its base has not been fetched yet. To fetch and pin it:\n  {wf} upgrade"));
        Ok(Exit::Success)
    }
}
