use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::client::Editor;
use super::{BASE, team};

/// As if the line were being typed into the middle of the file.
#[test]
fn the_rest_of_the_file_stays_usable_while_any_line_is_cut_short() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let marked = BASE.replace("on abandon goto=stopped", "on abandon goto=stop‸ped");
    let (start, end) =
        (marked.find("state change").unwrap(), marked.find("state confirm").unwrap());
    for (cut, _) in marked.char_indices().filter(|(at, _)| (start..end).contains(at)).step_by(3) {
        let text = [&marked[..cut], &marked[cut + marked[cut..].find('\n').unwrap()..]].concat();
        let cursor = editor.type_in("base.kdl", &text);
        let found = editor.request("textDocument/definition", cursor).unwrap();
        assert_eq!(editor.places(&found), ["base.kdl:33 stopped"], "{text}");
    }
}

#[test]
fn no_text_and_no_position_ends_the_server() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let noise = [
        "\"", "\"\"\"", "{", "}", "{{", "}}", "\\", "=", "😀", "\r", "\n", "/*", "/-", ": ", "- ",
        "'", "\0", "$", "#",
    ];
    let files = [
        "base.kdl",
        "base.kdl",
        "fork.yaml",
        "prompts/task.md",
        "base.test.kdl",
        "parts/roles.kdl",
    ];
    for file in files.into_iter().cycle().take(120) {
        let mut text: Vec<String> = sandbox.read(file).chars().map(String::from).collect();
        for _ in 0..3 {
            let at = random.random_range(0..text.len());
            let end = (at + random.random_range(0..8)).min(text.len());
            text.splice(at..end, [noise[random.random_range(0..noise.len())].to_owned()]);
        }
        text.insert(random.random_range(0..=text.len()), "‸".to_owned());
        let mut cursor = editor.type_in(file, &text.concat());
        cursor["options"] = json!({"tabSize": 4, "insertSpaces": true});
        for method in ["completion", "hover", "definition", "documentSymbol", "formatting"] {
            editor.request(&format!("textDocument/{method}"), cursor.clone()).unwrap();
            cursor["position"]["character"] = random.random_range(0..60).into();
        }
        editor.close(file);
    }
    assert_eq!(editor.shut_down(), Some(0));
}
