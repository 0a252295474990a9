//! The evaluator agrees with the `cel` crate on generated, well-typed expressions.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use proptest::sample::select;
use proptest::strategy::Strategy;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::Value as Json;

use super::*;

/// For each type: its letter, its leaves, and the shapes that give it. In a shape, `$I` is a hole
/// for an `int`, and so on. The last three are lists of `int` and of `string`, and an `int?`.
const GRAMMAR: [(char, &str, &str); 7] = [
    (
        'I',
        "0§1§2§3§-1§7§n§n§0x10§-7§9223372036854775807§-9223372036854775808§counts.a§counts['b']",
        "($I + $I)§($I - $I)§($I * $I)§($I / $I)§($I % $I)§($I + $I * $I)§($I - $I - $I)§(-($I))\
         §size($S)§$S.size()§size($L)§$T.size()§$L[$I]§$L[0]§int($D)§int($S)§int(string($I))\
         §($B ? $I : $I)§($B ? $I : $B ? $I : $I)§counts[$S]§{'a': $I, 'b': $S}.a§$O.value()§$O.orValue(n)",
    ),
    (
        'D',
        "0.5§1.5§-2.25§3.0§2e3§0.1§ratio§1e19",
        "($D + $D)§($D - $D)§($D * $D)§($D / 4.0)§(-($D))§($B ? $D : $D)",
    ),
    (
        'B',
        "true§false§yes§has(counts.a)§has(counts.z)",
        "(!$B)§($G && $B)§($G || $B)§($G || $G && $B)§($B == $B)§($I == $I)§($I != $I)§($I < $I)§($I <= $I)\
         §($I > $I)§($I >= $I)§($D < $D)§($D == $D)§($S == $S)§($S < $S)§($S >= $S)§($L == $L)§($T != $T)\
         §($I in $L)§($S in $T)§($S in counts)§$S.contains($S)§$S.startsWith($S)§$S.endsWith($S)\
         §$S.matches('^[a-c]+b')§$S.matches(r'[0-9]|é')§$L.all(n, n > 0)§$L.exists(n, $G)\
         §$L.exists_one(n, $B)§$T.all(word, $G)§$O.hasValue()",
    ),
    (
        'S',
        r#"''§'a'§"b"§'abc'§'12'§'-3'§'héllo'§' a,B '§'\u00e9\n'§r'\n'§'''x'y'''§'😀'§'\x41\101'§word§word"#,
        "($S + $S)§string($I)§string($S)§$S.trim()§$S.lowerAscii()§$S.upperAscii()§$S.replace($S, $S)\
         §$S.substring($I)§$S.substring(0, $I)§$T.join($S)§$T[$I]§($B ? $S : $S)",
    ),
    (
        'L',
        "[1]§[3, 1, 2]§[2, 2, 0, -1]§numbers",
        "[$I, $I]§($L + $L)§$L.map(n, $I)§$L.map(n, $B, $I)§$L.filter(n, $B)§$T.map(word, size($S))\
         §$L.sort()§$L.reverse()§$L.distinct()§[$L, $L].flatten()§$L.slice($I, $I)§$L.slice(0, 1)§$L.sortBy(n, -n)",
    ),
    (
        'T',
        "['a']§['b', 'é', 'B', 'b']§empty",
        "[$S, $S]§($T + $T)§$S.split($S)§$L.map(n, $S)§$T.filter(word, $B)§$T.sort()§$T.distinct()",
    ),
    ('O', "numbers.first()§numbers.last()", "$L.first()§$L.last()§$O.or(numbers.last())"),
];

/// `$G`: conditions that always have a value. CEL excuses an error on the left of `&&` and `||`.
const GUARDS: &str = "true§false§yes§(n > 1)§(n == 2)§(word < 'b')";

fn generate(kind: char, depth: usize, runner: &mut TestRunner) -> String {
    let mut pick = |options: &'static str| {
        select(Vec::from_iter(options.split('§'))).new_tree(runner).unwrap().current()
    };
    let Some((_, leaves, shapes)) = GRAMMAR.iter().find(|(letter, ..)| *letter == kind) else {
        return pick(GUARDS).to_owned();
    };
    let mut parts = pick(if depth == 0 { leaves } else { shapes }).split('$');
    let mut source = parts.next().unwrap().to_owned();
    for part in parts {
        let depth = (0..depth).new_tree(runner).unwrap().current();
        source += &generate(part.chars().next().unwrap(), depth, runner);
        source += &part[1..];
    }
    if kind == 'I' && source.starts_with('-') { format!("({source})") } else { source }
}

fn to_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Double(number) => (*number).into(),
        Value::String(text) => text.to_string().into(),
        Value::List(items) => Vec::from_iter(items.iter().map(to_cel)).into(),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| (key.clone(), to_cel(value)));
            entries.collect::<HashMap<_, _>>().into()
        }
    }
}

fn world() -> World {
    World::default()
        .with("n", "int", json!(3))
        .with("ratio", "double", json!(0.25))
        .with("yes", "bool", json!(true))
        .with("word", "string", json!("cab"))
        .with("numbers", "list<int>", json!([5, 0, 2]))
        .with("empty", "list<string>", json!([]))
        .with("counts", "map<int>", json!({"b": 2, "a": 1}))
}

fn oracle() -> impl Fn(&str) -> Result<cel::Value, cel::ExecutionError> {
    let mut env = cel::Env::stdlib().with_optional_support(true);
    env.add_extension(cel::extensions::strings).unwrap();
    env.add_extension(cel::extensions::lists).unwrap();
    let env = Arc::new(env);
    let mut context = cel::Context::with_env(env.clone());
    for (name, (_, value)) in &world().values {
        context.add_variable_from_value(name, to_cel(value));
    }
    move |source| {
        // The crate lacks these two, but has the optional index that defines them.
        let source = source.replace(".first()", "[?0]").replace(".last()", ".reverse()[?0]");
        env.compile(&source).unwrap_or_else(|error| panic!("{source}: {error}")).execute(&context)
    }
}

#[test]
fn values_and_errors_agree_with_the_cel_crate() {
    let cases: usize = std::env::var("WF_CEL_CASES").map_or(1500, |text| text.parse().unwrap());
    let (oracle, mut runner) = (oracle(), TestRunner::deterministic());
    let (mut values, mut errors, mut compound) = (HashSet::<Json>::new(), 0, HashSet::new());
    let mut disagreements = Vec::new();
    for kind in "IBSLTDIB".chars().cycle().take(cases) {
        let source = generate(kind, 4, &mut runner);
        let world = world();
        let expr = world.compile(&source);
        match (expr.eval(&world), oracle(&source)) {
            (Ok(ours), Ok(theirs)) if to_cel(&ours) == theirs => values.extend([ours.to_json()]),
            (Err(_), Err(_)) => errors += 1,
            (ours, theirs) => disagreements.push(format!("{source}: {ours:?}, not {theirs:?}")),
        }
        let mut terms = 0;
        expr.root.walk(&mut |_| terms += 1);
        compound.extend((terms >= 8).then_some(source));
    }
    disagreements.sort_by_key(String::len);
    assert!(
        disagreements.is_empty(),
        "{} such as {:#?}",
        disagreements.len(),
        disagreements.iter().take(25).collect::<Vec<_>>()
    );
    let (values, compound) = (values.len(), compound.len());
    println!(
        "{cases} cases: {compound} distinct of 8 terms or more, {values} distinct values, {errors} errors"
    );
    assert!(compound > cases / 2 && values > 250 && (cases / 20..cases / 2).contains(&errors));
}

#[test]
fn the_stated_differences_from_cel_are_real() {
    let oracle = oracle();
    for source in ["1 / 0 > 0 || true", "[0, 1].exists(x, 1 / x > 0)", "1.0 / 0.0", "1e308 * 10.0"]
    {
        assert!(world().eval(source).is_err() && oracle(source).is_ok(), "{source}");
    }
    for source in ["{a: 1}.a", "0.5 + 1", "[1].first().orValue(1 / 0)"] {
        assert!(world().eval(source).is_ok() && oracle(source).is_err(), "{source}");
    }
}
