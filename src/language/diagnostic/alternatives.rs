/// What could stand in the place of a wrong name. An editor offers them as fixes and completions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Alternatives {
    /// What the name should be one of, such as `state` or `key`.
    pub kind: String,
    pub written: String,
    pub names: Vec<String>,
    /// A few words on each of `names`, or on none.
    pub details: Vec<String>,
}

impl Alternatives {
    pub fn new<S: AsRef<str>>(
        kind: &str,
        written: &str,
        names: impl IntoIterator<Item = S>,
    ) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        Self { kind: kind.to_owned(), written: written.to_owned(), names, details: Vec::new() }
    }

    pub fn details<S: ToString>(self, details: impl IntoIterator<Item = S>) -> Self {
        Self { details: details.into_iter().map(|it| it.to_string()).collect(), ..self }
    }
}
