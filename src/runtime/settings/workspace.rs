//! The values of the settings for a run's workspace and for what its confined steps may do.

use std::env;
use std::path::{Path, PathBuf};

use super::Setting;

impl Setting {
    /// It is absolute, and need not exist. A `..` stays, since it may follow a link.
    pub(super) fn path(&self, root: &Path) -> Result<PathBuf, String> {
        if self.is_blank_or_has_nul() {
            return Err("`may-write` takes the path of a file or a folder".into());
        }
        let path = match Path::new(&self.value).strip_prefix("~") {
            Ok(rest) => {
                let home = env::home_dir().filter(|home| home.is_absolute());
                home.ok_or("there is no home folder for `~`; set HOME")?.join(rest)
            }
            Err(_) if self.value.starts_with('~') => {
                return Err("only `~/` stands for a home folder; write the whole path".into());
            }
            Err(_) => root.join(&self.value),
        };
        Ok(path.components().collect())
    }

    pub(super) fn variable(&self) -> Result<String, String> {
        let is_name = self.value.starts_with(|c: char| !c.is_ascii_digit())
            && self.value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let rule =
            "`pass-env` takes a variable's name: letters, digits and `_`, with no digit first";
        if is_name { Ok(self.value.clone()) } else { Err(rule.into()) }
    }

    pub(super) fn script(&self) -> Result<String, String> {
        match self.is_blank_or_has_nul() {
            true => Err("`setup` takes a shell command".into()),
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
