//! The proofs against the machine: accepted workflows, run with random results, keep every promise.

mod constructs;
mod generate;
mod history;
mod mend;

use std::collections::BTreeMap;

use self::constructs::CONSTRUCTS;
use self::generate::Random;
use super::Checked;
use super::cost::Formula;
use crate::engine::machine::{
    Action, AgentAnswer, AgentReply, Event, Input, Machine, Phase, Reply, Session, Standalone, Task,
};
use crate::language::diagnostic::Code;
use crate::language::spec::{Builtin, DONE, FAIL, Fault, Place, Requirement, Target};

const RUNS: usize = 12;
const LEVELS: [&str; 3] = ["low", "mid", "high"];
/// A run may poll or ask for ever, so it is left after this many waits and answers.
const MAX_PAUSES: usize = 25;
/// Far more than the bounds of any generated workflow allow between two pauses.
const MAX_TRANSITIONS: usize = 20_000;

#[derive(Debug, Default)]
struct Totals {
    accepted: usize,
    went_round: usize,
    requirements_at_stake: usize,
    bounds_reached_by_half: usize,
}

/// Set `WF_SOUNDNESS_CASES` for a longer search.
#[test]
fn accepted_workflows_keep_their_bounds_requirements_variables_and_routes() {
    let cases = std::env::var("WF_SOUNDNESS_CASES").map_or(150, |cases| cases.parse().unwrap());
    let (mut totals, mut reported) = (Totals::default(), Vec::new());
    let mut uses = CONSTRUCTS.map(|(construct, _)| (construct, 0));
    for seed in 0..cases {
        let mut random = Random::new(seed as u64);
        let (workflow, codes) = mend::accepted(&mut random);
        reported.extend(codes);
        let Some(workflow) = workflow else { continue };
        let source = Vec::from_iter(workflow.files.values().cloned()).join("\n\n");
        let formula = workflow.most_agent_calls();
        let formula = formula.unwrap_or_else(|| panic!("seed {seed}: no formula\n{source}"));
        let runs: Result<Vec<_>, _> =
            (0..RUNS).map(|_| run(&workflow, &formula, &mut random)).collect();
        let observed = runs.unwrap_or_else(|broken| panic!("seed {seed}: {broken}\n{source}"));
        totals.accepted += 1;
        for ((_, count), is_used) in uses.iter_mut().zip(constructs::used_by(&workflow)) {
            *count += usize::from(is_used);
        }
        totals.went_round += usize::from(observed.iter().any(|observed| observed.went_round));
        totals.requirements_at_stake +=
            usize::from(observed.iter().any(|observed| observed.requirement_at_stake));
        totals.bounds_reached_by_half +=
            usize::from(observed.iter().any(|observed| observed.near_bound));
    }
    println!("{totals:?} of {cases}\n{uses:?}");
    for (construct, count) in uses {
        assert!(count * 30 > cases, "only {count} accepted workflows use {construct}");
    }
    assert!(totals.accepted * 2 > cases && totals.went_round * 4 > cases, "{totals:?}");
    assert!(
        totals.requirements_at_stake * 8 > cases && totals.bounds_reached_by_half * 8 > cases,
        "{totals:?}"
    );
    for code in
        [Code::UnboundedLoop, Code::RequirementBroken, Code::UnsetVariable, Code::UnhandledOutcome]
    {
        assert!(
            reported.iter().filter(|reported| **reported == code).count() * 4 > cases,
            "too few workflows had `{code}` to mend"
        );
    }
}

#[derive(Default)]
struct Observed {
    went_round: bool,
    /// A run got from a requirement's `from` to its `to`, with its `when` true.
    requirement_at_stake: bool,
    near_bound: bool,
}

fn run(workflow: &Checked, formula: &Formula, random: &mut Random) -> Result<Observed, String> {
    let inputs = BTreeMap::from([
        ("strict".to_owned(), random.chance(50).into()),
        ("tries".to_owned(), random.below(3).into()),
        ("level".to_owned(), random.pick(&LEVELS).into()),
        ("items".to_owned(), Vec::from_iter(0..random.below(3)).into()),
    ]);
    let most_calls = formula
        .value(|name| workflow.quantity(name, &inputs))
        .ok_or(format!("{formula} is not in the inputs"))?;
    let mut machine = Machine::new(workflow, "r", inputs);
    // A run whose agents nearly always fail is the one that comes near the bound.
    let fault_percent = random.pick(&[5, 30, 85]);
    let (mut history, mut tasks, mut input) = (Vec::new(), Vec::<Task>::new(), Input::Proceed);
    let (mut observed, mut calls, mut pauses, mut since_pause) = (Observed::default(), 0, 0, 0);

    while pauses < MAX_PAUSES {
        let output = machine.transition(workflow, input);
        history.extend(output.events);
        tasks.extend(output.tasks);
        (input, since_pause) = (Input::Proceed, since_pause + 1);
        tasks.retain(|task| !machine.has_withdrawn(task.id));
        let is_due = *machine.phase() == Phase::Running && !tasks.is_empty();
        let task = is_due.then(|| tasks.remove(random.below(tasks.len())));
        match (machine.phase(), task) {
            _ if since_pause > MAX_TRANSITIONS => return Err("the run does not end".into()),
            (Phase::Ended { success, .. }, _) => {
                let history = history::item_by_item(&history);
                for rule in &workflow.requirements {
                    observed.requirement_at_stake |=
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
                observed.near_bound |= calls > 2 && 2 * calls >= most_calls;
                let (reply, by_person) = reply(&task, random, fault_percent);
                calls *= u128::from(!by_person);
                if by_person || matches!(task.action, Action::Builtin(Builtin::Wait(_))) {
                    (pauses, since_pause) = (pauses + 1, 0);
                }
                input = Input::Reply(task.id, reply);
            }
            (stuck, _) => return Err(format!("the run is stuck: {stuck:?}")),
        }
    }
    let is_entry = |it: &&Event| matches!(it, Event::State { workflow, .. } if workflow == "main");
    let entered: Vec<_> = history.iter().filter(is_entry).collect();
    observed.went_round =
        entered.iter().take(50).enumerate().any(|(index, state)| entered[..index].contains(state));
    Ok(observed)
}

/// A random reply, and whether it takes a person.
fn reply(task: &Task, random: &mut Random, fault_percent: usize) -> (Reply, bool) {
    use Fault::{Error, Interrupted, Timeout, Violation};
    let faults = [Error, Error, Timeout, Error, Interrupted, Violation];
    let fault = random.chance(fault_percent).then(|| random.pick(&faults));
    let reply = match (&task.action, fault) {
        (Action::Ask(question), _) => {
            let choice = &question.choices[random.below(question.choices.len())].name;
            return (Reply::answered(question, choice, random.pick(&["", "why"]), "", ""), true);
        }
        (Action::Agent(_), _) => {
            let verdict =
                serde_json::json!({ "ok": random.chance(50), "level": random.pick(&LEVELS) });
            let json = (!random.chance(fault_percent)).then(|| verdict.to_string());
            let answer = match fault.filter(|_| random.chance(70)) {
                Some(fault) => Err((fault, String::new())),
                None => Ok(AgentAnswer { text: String::new(), json }),
            };
            let strays = Vec::from_iter(matches!(answer, Err((Violation, _))).then(|| "a".into()));
            let session =
                Session { id: "s".into(), resumable: random.chance(50), finished: answer.is_ok() };
            Reply::Agent(AgentReply { answer, changed: false, strays, session })
        }
        (Action::Command(_), Some(fault)) if fault != Violation && random.chance(30) => {
            Reply::fault(fault, "")
        }
        (Action::Command(_), _) => Reply::exited(random.pick(&[0, 1]), "", "", String::new()),
        (Action::Builtin(_), Some(_)) if random.chance(20) => Reply::fault(Error, ""),
        (Action::Builtin(Builtin::GitCommit(_)), _) if random.chance(50) => Reply::Step {
            outcome: FAIL.into(),
            value: ().into(),
            message: String::new(),
            secrets: vec!["TOKEN".into()],
        },
        (Action::Builtin(_), _) => Reply::done(()),
    };
    (reply, fault == Some(Interrupted))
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
    let values = Standalone { workflow, run: "r", values: &machine.values() };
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
