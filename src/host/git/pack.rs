//! Moving objects between repositories.

use std::fs::File;
use std::path::Path;

use super::{At, Repo, Result, disk};

impl Repo {
    /// Writes what the `tips` have and the `known` commits lack.
    pub fn write_pack(&self, tips: &[&str], known: &[String], file: &Path) -> Result<()> {
        let known = known.iter().map(|commit| format!("^{commit}\n^{commit}^{{tree}}\n"));
        let revisions: String = tips.iter().map(|tip| format!("{tip}\n")).chain(known).collect();
        let output = File::create(file).at(file)?;
        let git = self.git().args(["pack-objects", "--quiet", "--revs", "--stdout"]);
        git.input(revisions.as_bytes())?.stdout(output).run().map(drop)
    }

    pub fn read_pack(&self, file: &Path) -> Result<()> {
        let input = File::open(file).at(file)?;
        self.git().args(["unpack-objects", "-q"]).stdin(input).run().map(drop)
    }

    /// Takes from `other` the history of `tip`, so that it needs nothing from there any more.
    pub fn receive(&self, other: &Repo, tip: &str, known: &[String]) -> Result<()> {
        let scratch = disk::scratch()?;
        let pack = scratch.path().join("pack");
        other.write_pack(&[tip], known, &pack)?;
        self.read_pack(&pack)
    }
}
