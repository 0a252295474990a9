//! The files that ship inside the binary. What they are is up to the folders that `build.rs` embeds.

/// What a file name starts with when it names a bundled file.
pub(crate) const PREFIX: &str = "builtin:";

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub(crate) fn read(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| *text)
}

/// The files under a folder, with their paths relative to it.
pub(crate) fn under(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().filter_map(move |(name, text)| {
        Some((name.strip_prefix(folder)?.strip_prefix('/')?, *text))
    })
}

pub(crate) fn workflow_names() -> impl Iterator<Item = &'static str> {
    under("workflows")
        .filter_map(|(name, _)| name.strip_suffix(".kdl"))
        .filter(|name| !name.contains(['/', '.']))
}

/// The full name of the bundled workflow that `NAME`, `builtin:NAME` or `workflows/NAME.kdl` means.
pub(crate) fn workflow(name: &str) -> Option<String> {
    let name = name.strip_prefix(PREFIX).unwrap_or(name);
    let paths = [format!("workflows/{name}.kdl"), name.trim_start_matches("./").to_owned()];
    let found =
        paths.into_iter().find(|path| path.starts_with("workflows/") && read(path).is_some())?;
    Some(format!("{PREFIX}{found}"))
}
