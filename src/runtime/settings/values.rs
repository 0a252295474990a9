//! Reading the value of one setting.

use std::env;
use std::path::{Path, PathBuf};

use super::Setting;
use crate::host::agents::McpServer;
use crate::host::tracker::TrackerSetting;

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
        let rule =
            "`pass-env` takes a variable's name: letters, digits and `_`, with no digit first";
        if is_variable(&self.value) { Ok(self.value.clone()) } else { Err(rule.into()) }
    }

    pub(super) fn tracker(&self, tokens: &str) -> Result<TrackerSetting, String> {
        TrackerSetting::check(&self.value)?;
        let tokens: Vec<String> = tokens.split_terminator(',').map(|it| it.trim().into()).collect();
        match tokens.iter().all(|name| is_variable(name)) {
            true => Ok(TrackerSetting { kind: self.value.clone(), tokens }),
            false => Err("`token` takes the names of variables, and never the token itself".into()),
        }
    }

    pub(super) fn script(&self) -> Result<String, String> {
        match self.is_blank_or_has_nul() {
            true => Err("`setup` takes a shell command".into()),
            false => Ok(self.value.clone()),
        }
    }

    pub(super) fn price(&self) -> Result<f64, String> {
        let price = self.value.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
        price.ok_or("a price is US dollars for a million tokens, such as `1.25`".into())
    }

    pub fn server(&self, name: &str) -> Result<McpServer, String> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(is_plain) {
            return Err(
                "a server's name is a lower-case letter, then more of those, digits and `-`".into(),
            );
        }
        if name == "wf" {
            return Err("`wf` is the server of the brief's tools; choose another name".into());
        }
        let words = shlex::split(&self.value).filter(|_| !self.is_blank_or_has_nul());
        match words.as_deref() {
            Some([command, args @ ..]) => {
                Ok(McpServer { name: name.into(), command: command.clone(), args: args.to_vec() })
            }
            _ => Err("`command` takes a program and its arguments, quoted as in a shell".into()),
        }
    }

    /// The system takes no path or argument with a NUL in it.
    fn is_blank_or_has_nul(&self) -> bool {
        self.value.trim().is_empty() || self.value.contains('\0')
    }
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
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
