use super::*;

fn document() -> serde_json::Value {
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "required": ["notes"],
        "properties": {"notes": {"type": "array", "items": {"$ref": "#/$defs/note"}}},
        "$defs": {
            "note": {
                "type": "object",
                "required": ["kind"],
                "additionalProperties": false,
                "properties": {
                    "kind": {"$ref": "#/$defs/kind"},
                    "line": {"type": "integer", "minimum": 1},
                    "replies": {"type": "array", "items": {"$ref": "#/$defs/note"}},
                },
            },
            "kind": {"enum": ["a", "b"]},
            "unused": {"type": "string"},
        },
    })
}

#[test]
fn a_schema_gives_a_type() {
    let record = |name: &str| json!({"properties": {name: {"type": "string"}}});
    for (schema, written) in [
        (json!({"type": ["string", "null"]}), "string?"),
        (json!({"anyOf": [{"type": "null"}, {"type": "number"}]}), "double?"),
        (json!({"oneOf": [{"const": "a"}, {"const": "b"}]}), "a|b"),
        (json!({"enum": ["a", null]}), "a?"),
        (json!({"enum": [1, 2]}), "int"),
        (json!({"type": "object", "additionalProperties": {"type": "boolean"}}), "map<bool>"),
        (
            json!({"properties": {"$ref": {"type": "string"}, "id": true}}),
            "{$ref: string?, id: json?}",
        ),
        (json!({"type": ["string", "integer"]}), "json"),
        (json!({"anyOf": [record("a"), record("b")]}), "json"),
        (json!({"type": "object"}), "json"),
    ] {
        let list = Schema::compile(&json!({"type": "array", "items": schema}), "", "t").unwrap();
        assert_eq!(list.ty().to_string(), format!("list<{written}>"));
    }
}

#[test]
fn a_part_of_a_document_stands_alone() {
    let schema = Schema::compile(&document(), "/$defs/note", "note").unwrap();
    assert_eq!(schema.json()["$defs"], json!({"kind": {"enum": ["a", "b"]}}));
    let Type::Record(record) = schema.ty() else { panic!("{}", schema.ty()) };
    assert_eq!(
        Vec::from_iter(record.fields.values().map(Type::to_string)),
        ["kind", "int?", "list<json>?"]
    );
    assert_eq!(
        schema.violations(&json!({"kind": "a", "replies": [{"kind": "b", "line": 3.0}]})),
        [""; 0]
    );
    assert_eq!(schema.violations(&json!({"kind": "a", "replies": [{}]})).len(), 1);
    assert_eq!(Schema::compile(&document(), "", "notes").unwrap().json().get("$schema"), None);
}

#[test]
fn violations_give_paths_and_keep_values_to_themselves() {
    let schema = Schema::compile(&document(), "", "notes").unwrap();
    let found =
        schema.violations(&json!({"notes": vec![json!({"kind": "secret", "line": -77}); 30]}));
    assert_eq!(found.len(), 20);
    assert!(found[0].starts_with("$.notes[0].kind: "), "{found:?}");
    assert!(!found.concat().contains("secret") && !found.concat().contains("77"));
    let huge = schema.violations(&json!({"notes": [{"kind": "a", "line": 1e30}]}));
    assert_eq!(huge, ["$.notes[0].line: the value does not fit `int?`"]);
}

#[test]
fn a_bad_schema_is_refused_when_it_is_compiled() {
    for (schema, pointer, words) in [
        (document(), "/$defs/ntoe", "did you mean `note`?"),
        (json!({"items": {"$ref": "other.json"}}), "", "leaves the file"),
        (json!({"$ref": "#/$defs/gone"}), "", "nothing at `#/$defs/gone`"),
        (json!({"$schema": "mine.json"}), "", "no known draft"),
        (json!({"properties": {"a": {"type": "text"}}}), "", "not valid at `#/properties/a/type`"),
        (json!({"pattern": "("}), "", "not valid"),
        (json!(3), "", "not valid"),
    ] {
        let message = Schema::compile(&schema, pointer, "t").unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_older_draft_keeps_its_meaning() {
    let document = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "array",
        "items": [{"$ref": "#/definitions/count"}],
        "definitions": {"count": {"type": "integer"}},
    });
    let schema = Schema::compile(&document, "", "t").unwrap();
    assert_eq!(
        [json!([1, "a"]), json!(["a"])].map(|value| schema.violations(&value).len()),
        [0, 1]
    );
}

#[test]
fn references_that_loop_chain_or_double_come_to_an_end() {
    let reference = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
    let chain = |count: usize, link: &dyn Fn(usize) -> serde_json::Value| {
        let definitions = serde_json::Map::from_iter(
            (0..count).map(|n| (format!("d{n}"), link((n + 1) % count))),
        );
        Schema::compile(&json!({"$defs": definitions}), "/$defs/d0", "t")
    };
    let doubling =
        |n| json!({"type": "object", "properties": {"a": reference(n), "b": reference(n)}});
    for count in [2, 60, 500] {
        assert_eq!(chain(count, &doubling).unwrap().violations(&json!({"a": {"b": 1}})).len(), 1);
        assert!(chain(count, &reference).unwrap_err().contains("circle"));
    }
    assert!(chain(600, &reference).unwrap_err().contains("more than 500"));
}

#[test]
fn a_written_type_has_a_schema_with_the_same_shape() {
    let written = ty("{a: list<severity>, b: map<int>?}");
    let schema = Schema::of_type(&written);
    assert_eq!(
        [json!({"a": ["note"]}), json!({"a": ["x"], "c": 1})].map(|v| schema.violations(&v).len()),
        [0, 2]
    );
    let back = Schema::compile(schema.json(), "", "t").unwrap();
    assert!(back.ty().accepts(&written) && written.accepts(back.ty()));
}
