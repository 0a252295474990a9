//! Showing what a vendor's agent is doing.

use std::path::Path;

use serde_json::Value;

pub(super) struct Actions<'a> {
    pub work_tree: &'a Path,
    pub show: &'a dyn Fn(&str),
}

impl Actions<'_> {
    /// `subjects` are the keys of `input` that say most about a call, best first.
    pub fn tool_call(&self, tool: &str, input: &Value, subjects: &[&str]) {
        let subject = subjects.iter().find_map(|key| input[key].as_str()).unwrap_or("");
        let relative = Path::new(subject).strip_prefix(self.work_tree).ok().and_then(Path::to_str);
        (self.show)(&format!("{tool} {}", relative.unwrap_or(subject)));
    }
}

#[cfg(test)]
impl Default for Actions<'_> {
    fn default() -> Self {
        Self { work_tree: Path::new(""), show: &|_| {} }
    }
}
