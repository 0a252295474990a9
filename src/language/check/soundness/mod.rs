//! The proofs against the machine: accepted workflows, run with random results, keep every promise.

mod generate;

use std::collections::{BTreeMap, VecDeque};

use self::generate::{Dice, generate};
use super::Checked;
use crate::engine::machine::{
    Action, AgentAnswer, AgentReply, Event, Input, Machine, Phase, Reply, Session, Standalone, Task,
};
use crate::language::diagnostic::Code;
use crate::language::spec::{Builtin, DONE, Fault, Place, Requirement, Target};

const RUNS: usize = 12;
const LEVELS: [&str; 3] = ["low", "mid", "high"];
/// A run may poll or ask for ever, so it is left after this many waits and answers.
const MOST_PAUSES: usize = 25;
/// Far more than the bounds of any generated workflow allow between two pauses.
const ENDLESS: usize = 20_000;

#[derive(Debug, Default)]
struct Tally {
    accepted: usize,
    went_round: usize,
    requirements_at_stake: usize,
    bounds_reached_by_half: usize,
}

/// Set `WF_SOUNDNESS_CASES` for a longer search.
#[test]
fn accepted_workflows_keep_their_bounds_requirements_variables_and_routes() {
    let cases = std::env::var("WF_SOUNDNESS_CASES").map_or(150, |cases| cases.parse().unwrap());
    let (mut tally, mut met) = (Tally::default(), Vec::new());
    for seed in 0..cases {
        let mut dice = Dice::new(seed as u64);
        let (workflow, codes) = generate(&mut dice);
        met.extend(codes);
        let Some(workflow) = workflow else { continue };
        let seen: Vec<Seen> = (0..RUNS)
            .map(|_| {
                run(&workflow, &mut dice).unwrap_or_else(|broken| {
                    panic!(
                        "seed {seed}: {broken}\n{}",
                        Vec::from_iter(workflow.files.values().cloned()).join("\n\n")
                    )
                })
            })
            .collect();
        tally.accepted += 1;
        tally.went_round += usize::from(seen.iter().any(|seen| seen.went_round));
        tally.requirements_at_stake +=
            usize::from(seen.iter().any(|seen| seen.requirement_at_stake));
        tally.bounds_reached_by_half += usize::from(seen.iter().any(|seen| seen.near_bound));
    }
    println!("{tally:?} of {cases}");
    assert!(tally.accepted * 2 > cases && tally.went_round * 4 > cases, "{tally:?}");
    assert!(
        tally.requirements_at_stake * 8 > cases && tally.bounds_reached_by_half * 8 > cases,
        "{tally:?}"
    );
    for code in
        [Code::UnboundedLoop, Code::RequirementBroken, Code::UnsetVariable, Code::UnhandledOutcome]
    {
        assert!(
            met.iter().filter(|met| **met == code).count() * 4 > cases,
            "too few workflows had `{code}` to mend"
        );
    }
}

#[derive(Default)]
struct Seen {
    went_round: bool,
    /// A run got from a requirement's `from` to its `to`, with its `when` true.
    requirement_at_stake: bool,
    near_bound: bool,
}

fn run(workflow: &Checked, dice: &mut Dice) -> Result<Seen, String> {
    let inputs = BTreeMap::from([
        ("strict".to_owned(), dice.chance(50).into()),
        ("tries".to_owned(), dice.below(3).into()),
        ("level".to_owned(), dice.pick(&LEVELS).into()),
        ("items".to_owned(), Vec::from_iter(0..dice.below(3)).into()),
    ]);
    let formula = workflow.most_agent_calls().ok_or("there is no formula")?;
    let most_calls = formula
        .value(|name| workflow.quantity(name, &inputs))
        .ok_or(format!("{formula} is not in the inputs"))?;
    let mut machine = Machine::new(workflow, "r", inputs);
    // A run whose agents nearly always fail is the one that comes near the bound.
    let trouble = dice.pick(&[5, 30, 85]);
    let (mut history, mut tasks, mut input) = (Vec::new(), VecDeque::<Task>::new(), Input::Proceed);
    let (mut seen, mut calls, mut pauses, mut stretch) = (Seen::default(), 0, 0, 0);

    while pauses < MOST_PAUSES {
        let output = machine.transition(workflow, input);
        history.extend(output.events);
        tasks.extend(output.tasks);
        (input, stretch) = (Input::Proceed, stretch + 1);
        match (machine.phase(), tasks.pop_front()) {
            _ if stretch > ENDLESS => return Err("the run does not end".into()),
            (Phase::Ended { success, .. }, _) => {
                for rule in &workflow.requirements {
                    seen.requirement_at_stake |=
                        holds(rule, workflow, &machine, &history, *success)?;
                }
                break;
            }
            // The person resumes the run.
            (Phase::Interrupted { message }, _) if message.contains("` ended in `") => {
                (calls, pauses) = (0, pauses + 1)
            }
            (Phase::Running, Some(task)) => {
                calls += u128::from(matches!(task.action, Action::Agent(_)));
                if calls > most_calls {
                    return Err(format!(
                        "{calls} agent calls, and the bound {formula} is {most_calls}"
                    ));
                }
                seen.near_bound |= calls > 2 && 2 * calls >= most_calls;
                let (reply, by_person) = reply(&task, dice, trouble);
                calls *= u128::from(!by_person);
                if by_person || matches!(task.action, Action::Builtin(Builtin::Wait(_))) {
                    (pauses, stretch) = (pauses + 1, 0);
                }
                input = Input::Reply(task.id, reply);
            }
            (stuck, _) => return Err(format!("the run is stuck: {stuck:?}")),
        }
    }
    let entered: Vec<_> = history
        .iter()
        .filter(|event| matches!(event, Event::State { workflow, .. } if workflow == "main"))
        .collect();
    seen.went_round =
        entered.iter().take(50).enumerate().any(|(index, state)| entered[..index].contains(state));
    Ok(seen)
}

/// A random reply, and whether it takes a person.
fn reply(task: &Task, dice: &mut Dice, trouble: usize) -> (Reply, bool) {
    let fault = dice.chance(trouble).then(|| {
        dice.pick(&[
            Fault::Error,
            Fault::Error,
            Fault::Timeout,
            Fault::Error,
            Fault::Interrupted,
            Fault::Violation,
        ])
    });
    let reply = match (&task.action, fault) {
        (Action::Ask(question), _) => {
            return (Reply::answered(question, dice.pick(&["yes", "no"]), "", "", ""), true);
        }
        (Action::Agent(_), _) => {
            let verdict = serde_json::json!({ "ok": dice.chance(50), "level": dice.pick(&LEVELS) });
            let json = (!dice.chance(trouble)).then(|| verdict.to_string());
            let answer = fault
                .filter(|_| dice.chance(70))
                .map_or(Ok(AgentAnswer { text: String::new(), json }), |fault| {
                    Err((fault, String::new()))
                });
            Reply::Agent(AgentReply { answer, changed: false, session: Session::default() })
        }
        (Action::Command(_), Some(fault)) if fault != Fault::Violation && dice.chance(30) => {
            Reply::fault(fault, "")
        }
        (Action::Command(_), _) => Reply::exited(dice.pick(&[0, 1]), "", "", String::new()),
        (Action::Builtin(_), Some(_)) if dice.chance(20) => Reply::fault(Fault::Error, ""),
        (Action::Builtin(_), _) => Reply::done(()),
    };
    (reply, fault == Some(Fault::Interrupted))
}

/// Holds an ended run against a requirement whose `to` is an end, and says whether it was at stake.
fn holds(
    rule: &Requirement,
    workflow: &Checked,
    machine: &Machine,
    history: &[Event],
    success: bool,
) -> Result<bool, String> {
    let arrived = match &rule.to[0].target {
        Target::State(state) => state == machine.state(),
        Target::Steps { .. } => success,
    };
    let values = Standalone { workflow, run: "r", values: machine.values() };
    if !arrived || rule.when.as_ref().is_some_and(|when| values.eval(when) != Ok(true.into())) {
        return Ok(false);
    }
    let is = |place: &Place, state: Option<&str>, step: Option<&str>| match &place.target {
        Target::State(name) => state == Some(name),
        Target::Steps { kind, detail } => {
            step == Some(&detail.as_ref().map_or(kind.clone(), |detail| format!("{kind}/{detail}")))
        }
    };
    let is_from = |event: &Event| match event {
        Event::State { workflow, state, .. } if workflow == "main" => {
            rule.from.iter().any(|from| is(from, Some(state), None))
        }
        Event::Started { step, .. } => rule.from.iter().any(|from| is(from, None, Some(step))),
        _ => false,
    };
    let through = &rule.through[0];
    let fits = |outcome: &str| {
        if through.outcome.is_some() { outcome == DONE } else { Fault::named(outcome).is_none() }
    };
    let passes = |event: &Event| match event {
        Event::Route { workflow, from, outcome, .. } if workflow == "main" => {
            is(through, Some(from), None) && fits(outcome)
        }
        Event::Ended { step, outcome, .. } => is(through, None, Some(step)) && fits(outcome),
        _ => false,
    };
    match history.iter().rposition(is_from).or(rule.from.is_empty().then_some(0)) {
        Some(start) if !history[start..].iter().any(passes) => {
            Err(format!("the run breaks `{}`: {history:?}", rule.name.value))
        }
        start => Ok(start.is_some()),
    }
}
