use crate::limits::*;

#[test]
fn a_namespace_has_two_thousand_names() {
    let inputs = |count| numbered(count, |n| format!("input i{n} type=int\n"));
    assert_limit("2000 declarations", 2000, |count| workflow(&inputs(count), ""));
}

#[test]
fn checking_stops_after_a_hundred_mistakes() {
    let sets = |count| "wait \"1s\" when=nothing\n".repeat(count);
    assert_limit("100 mistakes", 100, |count| workflow("", &sets(count)));
}

#[test]
fn thousands_of_unknown_names_among_thousands_of_known_ones_are_refused() {
    let known = numbered(1999, |n| {
        format!(
            "var value_{n:04} type=int\nrole role_{n:04}\nenum type_{n:04} a\nstate state_{n:04}\n"
        )
    });
    for step in [
        "wait \"1s\" when=valeu_0001",
        "wait \"{{valeu_0001}}\"",
        "set valeu_0001 to=\"1\"",
        "agent roel_0001 text=a",
        "run a output=tpye_0001",
        "on done goto=staet_0001",
        "call nowhere.kdl",
    ] {
        let steps = format!("{step}\n").repeat(5000);
        assert_refused("100 mistakes", &workflow(&known, &steps));
    }
}

#[test]
fn an_enum_has_a_thousand_values_and_a_table_thirty_two_columns() {
    let values = |count| numbered(count, |n| format!(" v{n}"));
    assert_limit("1000 values", 1000, |count| workflow(&format!("enum e{}", values(count)), ""));
    assert_limit("32 columns", 32, |count| {
        let columns = numbered(count, |n| format!("gives c{n} type=int\n"));
        workflow(&format!("table t {{\n{columns}}}"), "")
    });
}

#[test]
fn requirements_name_two_thousand_places() {
    assert_limit("2000 places", 2000, |count| {
        workflow(&format!("require r to=s through=\"s{}\"", "|s".repeat(count - 2)), "")
    });
}

#[test]
fn a_let_goes_through_thirty_two_others_and_a_type_through_eight() {
    assert_limit("`let`s", 32, |count| {
        let chain = numbered(count, |n| format!("let v{} value=v{n}\n", n + 1));
        workflow(&format!("let v0 value=\"1\"\n{chain}"), "")
    });
    assert_limit("`type`s", 8, |count| {
        let chain = numbered(count, |n| format!("type t{} is=t{n}\n", n + 1));
        workflow(&format!("type t0 is=int\n{chain}"), "")
    });
}
