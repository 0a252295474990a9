//! A workflow whose names and descriptions are full of other languages' syntax.

use serde_json::json;

/// Fit for the name of a state or a role, which cannot hold `|`, `/`, `:`, `=` or `*`.
pub const NAMES: [&str; 12] = [
    "end",
    "<u>a<img>",
    "\"] --> x[\"",
    "`tick` _it_ ~~no~~",
    "[link](x) ![i](y)",
    "&amp; #quot; &#60;",
    "%%{init} $$x$$",
    "direction LR",
    "1. \\N \\",
    "# --> ]]> <!--",
    "- {{x}}; '状态'",
    "www.example.com",
];

pub const PROSE: &str =
    "**b** | \\| <script>x</script> <!-- fa:fa-car https://example.com ``` # h [a]: b";

/// JSON is YAML too.
pub fn workflow() -> String {
    let doc = format!("{}\n\n# h [a]: b", PROSE.strip_suffix(" # h [a]: b").unwrap());
    let mut states = String::new();
    for (at, name) in NAMES.iter().enumerate() {
        let next = NAMES.get(at + 1).unwrap_or(&"asked");
        let mut state = json!({
            "doc": doc,
            "steps": [{"agent": NAMES[1], "text": "{{note}}"}],
            "routes": [{"on": "done", "goto": next}],
        });
        if at % 4 == 0 {
            state["group"] =
                json!(["<u>*g*</u> | fa:fa-car", "\"] end `g`", "1. direction LR"][at / 4]);
        }
        states += &format!("  {}: {state}\n", json!(name));
    }
    let asked = json!({
        "steps": [
            {"gate": [{"check": PROSE, "that": "rule(note).keep || note == '<u>`'"}]},
            {"ask": PROSE, "choices": {NAMES[2]: {"doc": doc}}},
        ],
        "routes": [{"on": NAMES[2], "goto": "over"}, {"on": "fail", "goto": "over"}],
    });
    let head = json!({
        "workflow": "../<u>odd</u> *one*",
        "format": 1,
        "start": NAMES[0],
        "doc": doc,
        "inputs": {"note": {"type": "string", "default": PROSE, "doc": "Run !`date` first."}},
        "roles": {NAMES[1]: {"doc": doc, "writes": ["**/*.md"]}},
        "tables": {"rule": {
            "doc": doc,
            "given": {"word": {"type": "string"}},
            "gives": {"keep": {"type": "bool"}},
            "rows": [{"word": "<u>|`b`", "keep": true, "doc": doc}, {"keep": false}],
        }},
    });
    let head: String =
        head.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
    format!("{head}states:\n{states}  asked: {asked}\n  over: {{steps: [{{end: success}}]}}\n")
}
