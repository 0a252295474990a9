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

/// Well-formed, though often ill-typed. `A` and `B` are templates, and `X` and `Y` arguments.
fn template() -> impl Strategy<Value = String> {
    let words = |all: &'static str| select(Vec::from_iter(all.split('§').map(String::from)));
    let paths = "@root.task§@root.n§@root.ratio§@root.yes§@root.items§@root.items§@root.empty§@root.counts§\
        @root.none§@root.some§@root.items.[1]§@root.counts.z§this§this§x§k§title§line§id§../this§../n§\
        @index§@key§@first§@last§@../index§null§0§2.0§''§'a'";
    let calls = "(eq X Y)§(ne X null)§(gt X 1)§(and X Y)§(or X Y)§(not X)§(len X)§(json X)§(join X ', ')§\
        (fence X)§(indent X 2)";
    let argument = words(paths).prop_recursive(2, 3, 2, move |inner| {
        (words(calls), inner.clone(), inner)
            .prop_map(|(call, x, y)| call.replace('X', &x).replace('Y', &y))
    });
    let print = (words("{{X}}§{{~X}}§{{{X}}}"), argument.clone()).prop_map(|(tag, x)| {
        tag.replace('X', x.strip_prefix('(').map_or(&x, |call| &call[..call.len() - 1]))
    });
    let text = words("§é §\n§ \r\n\n§{{! c }}§\\{{n}}§\n  {{> part}}\n§{{> part}}");
    let blocks = "AB§A\nB§{{#if X}}A{{else}}B{{/if}}§{{#if X}}\nA\n{{else if @root.n}}B{{/if}}\n§\
        {{#unless X~}}A{{/unless}}B§{{#each X}}A{{else}}B{{/each}}§{{#each @root.items as |x k|}}AB{{/each}}§\
        {{#each @root.counts as |x k|}}\nAB\n{{/each}}§{{#with X as |x|}}A{{else}}B{{/with}}";
    prop_oneof![text, print].prop_recursive(4, 8, 2, move |inner| {
        (words(blocks), argument.clone(), inner.clone(), inner)
            .prop_map(|(block, x, a, b)| block.replace('X', &x).replace('A', &a).replace('B', &b))
    })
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

#[test]
fn a_checked_template_renders() {
    let valid = count_valid(template(), |world, source| {
        let (template, found) = world.template(source, &[("part", "p\n\n{{json @root.some}}\n")]);
        assert!(!found.is_empty() || template.render(world).is_ok());
        found.is_empty()
    });
    assert!(valid > 500, "only {valid} were valid");
}
