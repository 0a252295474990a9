//! The values of the settings for a run's workspace and for what its confined steps may do.

use std::env;
use std::path::{Path, PathBuf};

use super::Setting;
use super::check::Mismatch;

impl Setting {
    /// It is absolute, and need not exist. A `..` stays, since it may follow a link.
    pub(super) fn path(&self, root: &Path) -> Result<PathBuf, Mismatch> {
        if self.is_blank_or_has_nul() {
            return Err(Mismatch::invalid("`may-write` takes the path of a file or a folder"));
        }
        let path = match Path::new(&self.value).strip_prefix("~") {
            Ok(rest) => {
                let home = env::home_dir().filter(|home| home.is_absolute());
                home.ok_or_else(|| Mismatch::invalid("there is no home folder for `~`; set HOME"))?
                    .join(rest)
            }
            Err(_) if self.value.starts_with('~') => {
                return Err(Mismatch::invalid(
                    "only `~/` stands for a home folder; write the whole path",
                ));
            }
            Err(_) => root.join(&self.value),
        };
        Ok(path.components().collect())
    }

    pub(super) fn variable(&self) -> Result<String, Mismatch> {
        let is_name = self.value.starts_with(|c: char| !c.is_ascii_digit())
            && self.value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then(|| self.value.clone()).ok_or_else(|| {
            Mismatch::invalid(
                "`pass-env` takes a variable's name: letters, digits and `_`, with no digit first",
            )
        })
    }

    pub(super) fn script(&self) -> Result<String, Mismatch> {
        match self.is_blank_or_has_nul() {
            true => Err(Mismatch::invalid("`setup` takes a shell command")),
            false => Ok(self.value.clone()),
        }
    }

    /// The system takes no path or argument with a NUL in it.
    fn is_blank_or_has_nul(&self) -> bool {
        self.value.trim().is_empty() || self.value.contains('\0')
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::spec::Workflow;
    use crate::runtime::settings::{Config, ResolvedSettings};

    #[test]
    fn paths_start_at_the_home_folder_or_the_root() {
        let text = r#"may-write "~/.cache/x" "~//y" "~" "./out/" "../next" "/opt/z""#;
        let files = [Config::parse("config.kdl", text.into()).unwrap()];
        let resolved =
            ResolvedSettings::of(&files, Vec::new(), "w", &Workflow::default(), Path::new("/repo"));
        let home = env::home_dir().unwrap();
        let others = ["/repo/out", "/repo/../next", "/opt/z"].map(PathBuf::from);
        let expected = [[home.join(".cache/x"), home.join("y"), home], others].concat();
        assert_eq!(resolved.unwrap().may_write, expected);
    }
}
