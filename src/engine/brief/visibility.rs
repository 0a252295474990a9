//! Which steps a role may look into. Where that is in doubt, it may not.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::shared::glob::Globs;

/// What a step is kept from, and what its own words may give away.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Visibility {
    #[serde(default)]
    pub role: String,
    pub hides: BTreeSet<String>,
    pub hidden_files: Globs,
    pub exposure: Exposure,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Exposure {
    /// The values that the step read, and those that its result flows into.
    pub values: BTreeSet<String>,
    /// The patterns of the files that it could not read. `None` if it could read no file at all.
    pub kept_from: Option<BTreeSet<String>>,
    /// The patterns of the files that it could write.
    pub writes: BTreeSet<String>,
    /// Whether the workflow writes its result to some file.
    pub is_filed: bool,
    /// In place of that, the roles that `remember` such a result of their own.
    #[serde(default)]
    pub filed_by: BTreeSet<String>,
    /// Whether it was shown the whole run.
    pub saw_all: bool,
}

impl Visibility {
    pub fn hides_nothing(&self) -> bool {
        self.hides.is_empty() && self.hidden_files.is_empty()
    }

    pub fn may_see(&self, other: &Exposure) -> bool {
        // Whether two different globs overlap is not worked out: they must be the same.
        let could_read = |pattern| other.kept_from.as_ref().is_some_and(|it| !it.contains(pattern));
        let touches_files = other.is_filed
            || other.filed_by.iter().any(|role| *role != self.role)
            || self.hidden_files.patterns().iter().any(could_read)
            || other.writes.iter().any(|pattern| self.hidden_files.matches(pattern));
        self.hides_nothing()
            || !other.saw_all
                && self.hides.is_disjoint(&other.values)
                && (self.hidden_files.is_empty() || !touches_files)
    }
}

impl Exposure {
    /// A step that has read another's words may repeat them.
    pub fn absorb(&mut self, other: &Exposure) {
        self.values.extend(other.values.iter().cloned());
        self.writes.extend(other.writes.iter().cloned());
        self.is_filed |= other.is_filed;
        self.filed_by.extend(other.filed_by.iter().cloned());
        self.saw_all |= other.saw_all;
        let both = self.kept_from.take().into_iter().chain(other.kept_from.clone());
        self.kept_from = both.reduce(|ours, theirs| &ours & &theirs);
    }
}
