use super::*;
use Code::*;

#[test]
fn a_mistake_is_reported_once_at_its_own_place_with_a_remedy() {
    for (source, code, at, words) in [
        ("size(tsak.trim().lines()) + 1 > 2", UnknownName, "tsak", "did you mean `task`?"),
        ("itmes.filter(i, i.line > 0).first().value().x", UnknownName, "itmes", "`items`"),
        ("items.map(i, i.titel).join('')", UnknownName, "titel", "did you mean `title`?"),
        ("items.fliter(i, i.title == '')", UnknownName, "fliter", "did you mean `filter`?"),
        ("wiegh(level).weight", UnknownName, "wiegh", "did you mean `weigh`?"),
        ("[].map(x, x.nope())", UnknownName, "nope", "no method"),
        ("trim(task)", UnknownName, "trim", "`value.trim(…)`"),
        ("values('severty')", UnknownName, "'severty'", "`severity`"),
        ("level == note", UnknownName, "note", "`'note'`"),
        ("True", UnknownName, "True", "`true`"),
        ("level == 'blokcer'", TypeMismatch, "'blokcer'", "did you mean `blocker`?"),
        ("'nite' != level", TypeMismatch, "'nite'", "`note`"),
        ("level in ['note', 'reqired']", TypeMismatch, "'reqired'", "`required`"),
        ("'nite' in items.map(i, i.level)", TypeMismatch, "'nite'", "`note`"),
        ("values('severity').indexOf('nite')", TypeMismatch, "'nite'", "`note`"),
        ("weigh(yes ? 'note' : 'nite')", TypeMismatch, "'nite'", "`note`"),
        ("weigh(task)", TypeMismatch, "task", "only `note`, `required` or `blocker`"),
        ("weigh()", TypeMismatch, "weigh", "`weigh(level)`"),
        ("level >= 'note'", TypeMismatch, "level", "no order"),
        ("some.id", TypeMismatch, "some", "`.orValue(…)`"),
        ("items[0].line + 1", TypeMismatch, "items[0].line", "`.orValue(…)`"),
        ("empty.first().trim()", TypeMismatch, "empty.first()", "`.orValue(…)`"),
        ("n.orValue(1)", TypeMismatch, "orValue", "not optional"),
        ("n == null", TypeMismatch, "n == null", "only an optional"),
        ("n == '3'", TypeMismatch, "n == '3'", "`int` cannot be compared with `string`"),
        ("task + n", TypeMismatch, "n", "`string(…)`"),
        ("yes && items", TypeMismatch, "items", "size"),
        ("[1, 'a', 2]", TypeMismatch, "'a'", "expected `int`"),
        ("items.sort()", TypeMismatch, "items", "sortBy"),
        ("items.length", TypeMismatch, "items", "`size(…)`"),
        ("empty.contains('a')", TypeMismatch, "contains", "`item in collection`"),
        ("task.matches('(')", InvalidValue, "'('", "unclosed group"),
        ("task.matches('(a{999}){999}')", InvalidValue, "'(a{999}){999}'", "too large"),
        ("{a: 1, a: 2}", Duplicate, "a", "twice"),
        ("n = 3", Syntax, "=", "`==`"),
        ("yes and yes", Syntax, "and", "`&&`"),
        ("n +", Syntax, "+", "expected a value"),
        ("'é", Syntax, "'é", "never closed"),
        (r"'\d'", Syntax, r"\d", "raw string"),
        ("“a”", Syntax, "“", "no meaning"),
        ("{{n}}", Syntax, "{", "without `{{ }}`"),
        ("9223372036854775808", Syntax, "9223372036854775808", "64 bits"),
        ("", Syntax, "", "expected a value"),
    ] {
        assert_only(&World::new().mistakes(source, None), code, at, words);
    }
}

#[test]
fn all_mistakes_come_in_one_pass() {
    let found = World::new().mistakes("tsak == 1 || level == 'x' || items.all(i, i.nope)", None);
    assert_eq!(Vec::from_iter(found.iter().map(|(_, at, _)| at)), ["tsak", "'x'", "nope"]);
}

#[test]
fn literals_fit_what_is_expected() {
    for (source, expected) in [
        ("yes ? 'note' : 'blocker'", "severity"),
        ("['note'] + [level] + []", "list<severity>"),
        ("['note', 'blocker'].filter(s, s != level)", "list<severity>"),
        ("items.map(i, i.level).first().orValue('note')", "severity"),
        ("level", "path?"),
        ("null", "int?"),
        ("items", "list<{title: path, extra: bool?}>"),
        ("yes ? {a: 1} : {b: 2}", "map<int>"),
        ("items.map(i, {x: {}})", "list<{x: map<int>, y: int?}>"),
        ("{line: 1}.merge(items[0])", "{line: int}"),
    ] {
        assert_eq!(World::new().mistakes(source, Some(expected)), [], "{source}");
    }
}

#[test]
fn a_record_literal_has_exactly_the_expected_fields() {
    for (source, code, at, words) in [
        ("{id: 1, nite: ''}", UnknownName, "nite", "`note`"),
        ("{di: 1}", UnknownName, "di", "`id`"),
        ("{note: ''}", TypeMismatch, "{note: ''}", "lacks `id: int`"),
        ("{id: 'a'}", TypeMismatch, "'a'", "expected `int`"),
        ("items[0]", TypeMismatch, "items[0]", "lacks the field `id`"),
    ] {
        assert_only(
            &World::new().mistakes(source, Some("{id: int, note: string?}")),
            code,
            at,
            words,
        );
    }
}

#[test]
fn reserved_words_and_functions_are_known() {
    assert!(is_identifier("max_rounds2") && is_identifier("size"));
    assert!(!["", "2a", "a-b", "in", "null", "if", "é"].into_iter().any(is_identifier));
    assert!(is_builtin("has") && is_builtin("values") && !is_builtin("trim"));
}
