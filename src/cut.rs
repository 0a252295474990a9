/// The first `chars` characters, followed by `mark` if there were more.
pub(crate) fn cut_after(text: &str, chars: usize, mark: &str) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}{mark}", &text[..end]),
        None => text.to_owned(),
    }
}
