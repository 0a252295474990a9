//! The demos, killed at the store's commits and resumed. See docs/internals/performance.md.

mod trial;

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use self::trial::Trial;

/// What a resume stores before it repeats a step: its setup, a note, and the machine.
const COMMITS_OF_A_RESUME: i64 = 3;
/// Where the workflows keep their records, which tell of a step that was interrupted.
const RECORDS: [&str; 3] = ["/afk-running/", "/.handoff/", "git status"];

/// What a demo comes to when nothing disturbs it.
struct Baseline {
    demo: &'static str,
    commits: i64,
    state: Value,
    steps: Vec<String>,
    files: BTreeMap<String, String>,
}

impl Baseline {
    fn run(demo: &'static str) -> Self {
        let trial = Trial::new(demo);
        let end = trial.go(0).unwrap();
        assert_eq!(end["status"], "success", "{end}");
        let (steps, files) = (trial.finished_steps(), trial.files());
        Self { demo, commits: trial.commits(), state: end["state"].clone(), steps, files }
    }

    /// Kills a new run at `first`, and then at each next point up to `last` for as long as resuming
    /// keeps it on the undisturbed run's course. Gives the last point, and how the run ended.
    fn kill_from(&self, first: i64, last: i64) -> (i64, Result<String, String>) {
        let trial = Trial::new(self.demo);
        let mut point = first;
        loop {
            if let Some(end) = trial.go(point + 2 * COMMITS_OF_A_RESUME * (point - first)) {
                return (point, Err(format!("it was not killed: {end}")));
            }
            if !trial.is_untouched() {
                let whole = trial.may_have_delivered() && trial.files() == self.files;
                if !whole {
                    return (point, Err("the checkout is neither as it was nor delivered".into()));
                }
            }
            if point == last || !trial.only_repeats() {
                break;
            }
            point += 1;
        }
        let stays_on_course = trial.only_repeats();
        let mut ending = self.judge(&trial, &trial.go(0).unwrap());
        let expected = self.commits + COMMITS_OF_A_RESUME * (point - first + 1);
        if stays_on_course && trial.commits() != expected {
            ending = ending.and(Err(format!("{} commits, not {expected}", trial.commits())));
        }
        (point, ending)
    }

    fn judge(&self, trial: &Trial, end: &Value) -> Result<String, String> {
        let (steps, was_routed) = (trial.finished_steps(), trial.routed_an_interruption());
        let calls = |steps: &[String]| steps.iter().filter(|it| it.starts_with("agent/")).count();
        if calls(&steps) > calls(&self.steps) {
            return Err(format!("an agent step was repeated: {steps:?}"));
        }
        if was_routed && end["status"] == "waiting" {
            return Ok(format!("asks in {}", end["state"]));
        }
        if end["status"] != "success" || end["state"] != self.state {
            let told = [&end["status"], &end["state"], &end["message"], &end["question"]];
            return Err(end.as_str().map_or(format!("{told:?}"), Into::into));
        }
        if trial.workspaces() > 0 {
            return Err("a workspace is left".into());
        }
        if !was_routed && steps != self.steps {
            let count = |all: &[String], step: &str| all.iter().filter(|it| *it == step).count();
            let odd = |step: &&String| count(&steps, step) != count(&self.steps, step);
            let odd: BTreeSet<_> = steps.iter().chain(&self.steps).filter(odd).collect();
            return Err(format!("these ran more or less often: {odd:?}"));
        }
        let files = trial.files();
        let counts = |name: &&String| !(was_routed && RECORDS.iter().any(|it| name.contains(it)));
        let mut names = files.keys().chain(self.files.keys()).filter(counts);
        if let Some(name) = names.find(|name| files.get(*name) != self.files.get(*name)) {
            let [was, is] = [&self.files, &files].map(|it| it.get(name).map_or("", String::as_str));
            let diff = similar::TextDiff::from_lines(was, is);
            return Err(format!("{name} differs:\n{}", diff.unified_diff().context_radius(0)));
        }
        Ok(if was_routed { "ends the same, by a route for `interrupted`" } else { "ends the same" }
            .into())
    }
}

fn sample(demo: &'static str) {
    let baseline = Baseline::run(demo);
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    for _ in 0..3 {
        let point = random.random_range(1..=2 * baseline.commits);
        if let (_, Err(fault)) = baseline.kill_from(point, point) {
            panic!("{demo} with WF_CRASH_AT={point}: {fault}");
        }
    }
}

/// `WF_SWEEP_PART=2/3` takes the second third of the points.
fn sweep(demo: &'static str) {
    let baseline = Baseline::run(demo);
    let part = std::env::var("WF_SWEEP_PART").unwrap_or("1/1".into());
    let (part, parts) = part.split_once('/').unwrap();
    let [part, parts] = [part, parts].map(|number| number.parse::<i64>().unwrap());
    let [skipped, last] = [part - 1, part].map(|part| 2 * baseline.commits * part / parts);
    let (mut first, mut tally, mut faults) = (skipped + 1, BTreeMap::new(), 0);
    while first <= last {
        let (reached, ending) = baseline.kill_from(first, last);
        println!("{demo} {first}..={reached} of {}: {ending:?}", 2 * baseline.commits);
        match ending {
            Ok(ending) => *tally.entry(ending).or_insert(0) += reached - first + 1,
            Err(_) => faults += 1,
        }
        first = reached + 1;
    }
    println!("{demo}: {} commits; kills by ending: {tally:?}", baseline.commits);
    assert_eq!(faults, 0);
}

macro_rules! demos {
    ($($demo:ident),*) => {$(
        mod $demo {
            #[test]
            fn survives_a_sample_of_kills() {
                super::sample(stringify!($demo));
            }

            #[test]
            #[ignore = "takes minutes"]
            fn survives_a_kill_at_every_commit() {
                super::sweep(stringify!($demo));
            }
        }
    )*};
}

demos!(afk, handoff, legion, plan);
