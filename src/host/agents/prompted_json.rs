//! Structured output where a program cannot take the schema: asked for in the task, and taken from
//! the end of the last message.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Ending, Request};

/// The task, with how to answer it. It is never blank, which the programs refuse.
pub(super) fn task(request: &Request) -> String {
    let prompt = if request.prompt.trim().is_empty() { "Task:" } else { &request.prompt };
    prompt.to_owned() + &request.schema.as_ref().map(how_to_answer).unwrap_or_default()
}

pub(super) fn how_to_answer(schema: &Value) -> String {
    format!(
        "\n\n# How to answer\n\n\
         A program reads your answer. End your last message with one code block, opened by a \
         line that is exactly ```json, and put nothing after it. The block holds one JSON \
         value that fits this JSON Schema:\n\n{schema}\n"
    )
}

pub(super) fn answered(text: String, wants_json: bool) -> Ending {
    let json = json_in(&text).filter(|_| wants_json).map(str::to_owned);
    Ending::Answered { text, json }
}

/// The whole message, or the `json` block that ends it. A JSON string holds no line break, so a
/// fence on a line of its own is never inside one.
fn json_in(message: &str) -> Option<&str> {
    let message = message.trim_start_matches('\u{feff}').trim();
    if serde_json::from_str::<IgnoredAny>(message).is_ok() {
        return Some(message);
    }
    let (body, closing) = message.rsplit_once('\n')?;
    let is_fence = |line: &&str| line.trim_start().starts_with("```");
    let lines = || body.split_inclusive('\n').rev();
    let opening = lines().find(is_fence)?.trim().trim_start_matches('`');
    let length: usize = lines().take_while(|line| !is_fence(line)).map(str::len).sum();
    let is_closed = is_fence(&closing) && closing.trim().chars().all(|mark| mark == '`');
    (is_closed && opening.eq_ignore_ascii_case("json")).then(|| body[body.len() - length..].trim())
}

#[cfg(test)]
mod tests {
    use super::json_in;

    #[test]
    fn json_is_read_whole_despite_fences_in_its_strings() {
        let json = "{\n  \"fix\": \"```json\\n{}\\n```\",\n  \"é\": \"```\"\n}";
        for message in [
            json.to_owned(),
            format!("```json\n{json}\n```"),
            format!("Not this:\n```json\n{{}}\n```\nBut:\r\n````JSON\r\n{json}\r\n````\r\n"),
        ] {
            assert_eq!(json_in(&message), Some(json), "{message}");
        }
    }

    #[test]
    fn prose_is_never_an_answer() {
        for message in [
            "",
            "I would say {\"ok\": true}",
            "{\"ok\": true} is what I cannot say",
            "```json\n{\"ok\": true}\n```\nwould be wrong.",
            "```json\n{\"ok\": true}\n```\nRun:\n```sh\ntrue\n```",
            "```json\n{\"ok\": true}",
        ] {
            assert_eq!(json_in(message), None, "{message}");
        }
    }
}
