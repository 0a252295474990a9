use super::*;

#[test]
fn a_type_prints_as_it_is_written() {
    for source in ["path", "list<map<severity?>>?", "{a: int, b: {c: double}?}", "{}"] {
        assert_eq!(ty(source).to_string(), source);
    }
}

#[test]
fn a_badly_written_type_is_explained() {
    let deep = "list<".repeat(10_000);
    for (source, code, at, words) in [
        ("list<severty>", Code::UnknownName, "severty", "`severity`"),
        ("List<int>", Code::UnknownName, "List", "`list`"),
        ("list<int", Code::Syntax, "", "expected `>`"),
        ("int[]", Code::Syntax, "[", "`list<path>`"),
        ("{a: int, a: int}", Code::Duplicate, "a", "twice"),
        (&deep, Code::Limit, &deep, "32"),
    ] {
        let mut problems = Vec::new();
        parse_type(source, &mut problems);
        assert_only(
            &Vec::from_iter(problems.into_iter().map(|p| mistake(source, p))),
            code,
            at,
            words,
        );
    }
}

#[test]
fn fitting_goes_one_way() {
    for (wide, narrow) in [
        ("string", "severity"),
        ("int?", "int"),
        ("double", "int"),
        ("list<path?>", "list<severity>"),
        ("{a: int}", "{a: int, b: int}"),
        ("{a: int, b: int?}", "{a: int, b: int}"),
    ] {
        let (wide, narrow) = (ty(wide), ty(narrow));
        assert!(wide.accepts(&narrow) && !narrow.accepts(&wide), "{wide}, {narrow}");
        let joined = narrow.join(&wide).unwrap();
        assert!(joined.accepts(&wide) && joined.accepts(&narrow), "{joined}");
    }
    assert_eq!(ty("list<int>").join(&ty("list<bool>")), None);
}

#[test]
fn typed_text_is_read_by_its_type() {
    for (written, typed, value) in [
        ("string", "null", json!("null")),
        ("string?", "null", json!(null)),
        ("path?", " [1] ", json!(" [1] ")),
        ("int", "-3", json!(-3)),
        ("double", "0.5", json!(0.5)),
        ("bool", "false", json!(false)),
        ("list<{a: int, b: int?}>", r#"[{"a": 3.0}]"#, json!([{"a": 3}])),
    ] {
        assert_eq!(ty(written).read(typed).unwrap().to_json(), value);
    }
    let long = "secret ".repeat(10);
    for (written, typed, words) in [
        ("severity", "blokcer", "did you mean `blocker`?"),
        ("int", "1.5", "expected a whole number"),
        ("int", &long, "found a long string"),
        ("bool", "yes", "`true` or `false`"),
        ("list<int>", "1,2", "written as JSON"),
        (
            "list<{a: map<int>}>",
            r#"[{"a": {"k": "x"}}]"#,
            "at `[0].a.k`: expected `int`, found \"x\"",
        ),
        ("{a: {b: int}}", r#"{"a": {}}"#, "the field `a.b` is missing"),
        ("{rounds: int?}", r#"{"ronuds": 1}"#, "did you mean `rounds`?"),
    ] {
        let message = ty(written).read(typed).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_value_is_the_same_after_being_stored() {
    let value =
        World::new().eval("{a: [3.0, 0.5], b: none, c: 'é', d: 9223372036854775807}").unwrap();
    let stored: Value = serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap();
    assert_eq!(stored, value);
    assert_eq!(stored.to_string(), value.to_string());
}
