use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use super::*;

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 4000, rng_seed, failure_persistence: None, ..Default::default() }
}

fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(select(Vec::from_iter(pieces.split('§'))), 0..10)
        .prop_map(|all| all.concat())
}

/// Well-formed, though often ill-typed.
fn expression() -> impl Strategy<Value = String> {
    let leaves =
        "n -1 0 1.5 ratio task 'note' level yes null [] {} items empty counts none some items[0]";
    let shapes = "[A,B] {id:A} {a:A,line:B} (A)+(B) (A)/(B) -(A) (A)==(B) (A)<(B) (A)in(B) (A)[B] (A).id \
        yes?A:B !yes?A:B (A).orValue(B) (A).or(B) (A).first() (A).value() (A).merge(B) (A).map(n,B) \
        (A).sortBy(x,x) (A).flatten() (A).sum() (A).distinct() size(A) json(A) string(A) int(A)";
    select(Vec::from_iter(leaves.split(' ').map(String::from))).prop_recursive(
        3,
        8,
        2,
        move |inner| {
            let shape = select(Vec::from_iter(shapes.split_whitespace()));
            (shape, inner.clone(), inner)
                .prop_map(|(shape, a, b)| shape.replace('A', &a).replace('B', &b))
        },
    )
}

/// How many of the sources `holds` finds valid. An invalid one proves little.
fn count_valid(sources: impl Strategy<Value = String>, holds: fn(&World, &str) -> bool) -> usize {
    let valid = Cell::new(0);
    let result = TestRunner::new(config()).run(&sources, |source| {
        valid.update(|count| count + usize::from(holds(&World::new(), &source)));
        Ok(())
    });
    result.unwrap();
    valid.get()
}

#[test]
fn a_checked_expression_gives_a_value_of_its_type_and_prints_as_itself() {
    let valid = count_valid(expression(), |world, source| {
        if !world.mistakes(source, None).is_empty() {
            return false;
        }
        let expr = world.compile(source);
        let value = expr.eval(world);
        match &value {
            Ok(value) => assert_eq!(expr.ty().check(value), Ok(())),
            Err(error) => assert!(!error.message.contains("declared type"), "{error}"),
        }
        assert_eq!(world.eval(&expr.root.to_string()).ok(), value.ok());
        true
    });
    assert!(valid > 500, "only {valid} were valid");
}

#[test]
fn any_text_is_an_expression_or_has_a_mistake_within_it() {
    let sources = soup("n§é§'§\"§'''§r§\\§\\u§0§0x§1e§.§-§!§(§)§[§]§{§}§,§:§?§ in §has§.map§//§\n");
    let valid = count_valid(sources, |world, source| {
        let is_valid = world.mistakes(source, None).is_empty();
        assert!(!is_valid || world.compile(source).root.to_string() != "…");
        is_valid
    });
    assert!(valid > 20, "only {valid} were valid");
}

#[test]
fn any_text_is_a_template_that_renders_or_has_a_mistake_within_it() {
    let sources = soup(
        "{{§{{§}}§}}§{§}§{{#if n}}§{{#each items}}§{{/if}}§{{/each}}§{{else}}§{{/}}§else§^§~§!§--§>§*§#§\\§'§\"§(§)§[§]§../§@§this§n§é§ §\n",
    );
    let valid = count_valid(sources, |world, source| {
        let (template, found) = world.template(source, &[]);
        assert!(!found.is_empty() || template.render(world).is_ok());
        found.is_empty()
    });
    assert!(valid > 500, "only {valid} were valid");
}
