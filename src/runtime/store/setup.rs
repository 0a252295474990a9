//! Reading a run's setup, wherever its clone has been moved or copied to.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{Result, Run, Setup};
use crate::host::git::{self, Repo};
use crate::host::secrets::SECRETS;

impl Run {
    pub fn setup(&self) -> Result<Setup> {
        let mut stored: Value = self.get("setup")?;
        super::format_1::upgrade_setup(&mut stored);
        let setup = Setup::deserialize(&stored)?;
        let here = self.folder().common_dir();
        if setup.common_dir == here {
            let name = setup.linked_as.as_ref().filter(|_| !setup.checkout.exists());
            let Some(root) = name.and_then(|name| Repo::linked_root(here, name)) else {
                return Ok(setup);
            };
            relocate(&mut stored, &setup.checkout, &root);
            return Ok(Setup::deserialize(stored)?);
        }
        if Repo::work_tree_at(&setup.checkout, here).is_some() {
            return Ok(Setup { common_dir: here.to_owned(), ..setup });
        }
        if let Some(checkout) = Repo::first_work_tree(here) {
            relocate(&mut stored, &setup.checkout, checkout.root());
        }
        // The original's steps may be at work, and must not be taken for this one's leftovers.
        let tag = git::digest(format!("{} {}", setup.tag, here.display()).as_bytes());
        let setup = Setup::deserialize(stored)?;
        Ok(Setup { common_dir: here.to_owned(), has_moved: true, tag, ..setup })
    }

    /// Adds those of the checkout's `.env` files to the secrets that this process masks.
    pub fn learn_secrets(&self) -> Result<()> {
        let setup = self.setup()?;
        SECRETS.learn(git::env_variables(&setup.checkout, &setup.env_files));
        Ok(())
    }
}

/// Agents, listeners and settings all hold paths, each in its own way.
fn relocate(value: &mut Value, from: &Path, to: &Path) {
    match value {
        Value::String(text) => {
            if let Ok(inside) = Path::new(text).strip_prefix(from) {
                *text = to.join(inside).components().as_path().to_string_lossy().into_owned();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| relocate(item, from, to)),
        Value::Object(fields) => fields.values_mut().for_each(|field| relocate(field, from, to)),
        _ => {}
    }
}
