/// The known name that `name` is most likely a slip for.
pub(crate) fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    let allowed = (length / 3).clamp(1, 4);
    known
        .into_iter()
        .filter(|other| length <= 100 && other.as_ref().chars().count().abs_diff(length) <= allowed)
        // Each comparison costs the square of the length.
        .take(200_000 / (length * length).max(1))
        .map(|other| (strsim::osa_distance(&name, &other.as_ref().to_lowercase()), other))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| other)
}

/// "did you mean `x`?" when a name is near, else the names that would do.
pub(crate) fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    match nearest(name, &known) {
        Some(near) => format!("did you mean `{}`?", near.as_ref()),
        None if known.is_empty() => "there are none here".to_owned(),
        None => format!("expected {}", one_of(&known)),
    }
}

/// "`a`, `b` or `c`", cut short when there are many.
pub(crate) fn one_of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MAX_LISTED: usize = 20;
    let mut quoted: Vec<String> =
        names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    if quoted.len() > MAX_LISTED {
        let rest = quoted.drain(MAX_LISTED - 1..).count();
        quoted.push(format!("one of {rest} more"));
    }
    match quoted.pop() {
        Some(last) if !quoted.is_empty() => format!("{} or {last}", quoted.join(", ")),
        last => last.unwrap_or_default(),
    }
}
