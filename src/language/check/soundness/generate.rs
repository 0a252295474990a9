//! Random workflows, mended line by line until the checks accept them. What is left stands as near
//! to a mistake as the checks allow.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::language::check::{Checked, check};
use crate::language::diagnostic::{Code, Diagnostic};
use crate::language::spec::{Files, Pinned};

const DECLARATIONS: &str = r#"input "strict" type="bool"; input "tries" type="int"; input "level" type="level"
input "items" type="list<int>"; enum "level" "low" "mid" "high"; type "verdict" is="{ok: bool, level: level}"
var "flag" type="bool" default=#false; var "mode" type="level" default="low"; var "key" type="int" default=0
var "late" type="bool"; var "v" type="verdict"; var "out" type="{code: int}"
let "policy" value="{careful: strict || rank(mode, key).high, level: flag ? level : mode}"
table "rank" { given "l" type="level"; given "n" type="int"; gives "high" type="bool"; row l="high" high=#true; row n=">=2" high=#true; row high=#false }
role "writer" retries="tries" { writes "**" }; role "reader" retries=1 repairs=1; role "spare""#;

const ATOMS: [&str; 14] = [
    "strict",
    "strict",
    "flag",
    "flag",
    "policy.careful",
    "level == 'low'",
    "mode != 'mid'",
    "policy.level in ['low', 'high']",
    "mode == level",
    "key > 1",
    "late",
    "v.ok",
    "out.code == 0",
    "last.outcome == 'fail'",
];

const BAD: &str = "state \"bad\" { end \"failure\" } // state";

pub struct Random(TestRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())]
    }

    fn condition(&mut self) -> String {
        let (a, b) = (self.pick(&ATOMS), self.pick(&ATOMS));
        match self.below(7) {
            0 => format!("({a}) && !({b})"),
            1 => format!("({a}) || ({b})"),
            2 | 3 => format!("!({a})"),
            _ => a.to_owned(),
        }
    }

    fn when(&mut self, percent: usize) -> String {
        if self.chance(percent) { format!(" when=\"{}\"", self.condition()) } else { String::new() }
    }

    fn bound(&mut self) -> String {
        let max = self.pick(&["1", "2", "\"tries\""]);
        let per = self.pick(&["", "", " per=\"key\"", " per=\"policy.level\""]);
        format!(" max={max}{per}")
    }

    fn set(&mut self) -> String {
        match self.below(5) {
            0 => "set \"key\" to=\"key + 1\"".to_owned(),
            1 => format!(
                "set \"mode\" to=\"{}\"",
                self.pick(&["level", "'high'", "'mid'", "v.level", "flag ? 'low' : mode"])
            ),
            2 => format!("set \"late\" to=\"{}\"", self.condition()),
            3 => format!("set \"flag\" to=\"{}\"", self.pick(&["true", "false"])),
            _ => format!("set \"flag\" to=\"{}\"", self.condition()),
        }
    }

    /// A step that may stand inside another.
    fn work(&mut self, can_call: bool) -> String {
        let step = match self.below(8) {
            0 | 1 => format!("agent \"writer\" text=\"{}\"", self.pick(&["go", "go", "{{v.ok}}", "{{late}}"])),
            2 | 3 => format!("agent \"reader\" text=\"x\" output=\"verdict\" into=\"v\"{}", self.pick(&["", "", " fallback=\"spare\""])),
            4 => "sh \"x\" into=\"out\" timeout=\"1m\"".to_owned(),
            5 if can_call => r#"call "callee.kdl" { with "strict" value="flag"; with "tries" value="tries"; with "level" value="mode"; with "items" value="items" }"#.to_owned(),
            _ => self.set(),
        };
        if step.starts_with("call") { step } else { step + &self.when(20) }
    }

    fn step(&mut self, can_call: bool) -> String {
        let (a, b) = (self.work(can_call), self.work(can_call));
        match self.below(12) {
            0 => format!(
                "gate {{ check \"a\"{} that=\"{}\" {{ {a} }}; check \"b\" {{ {b} }} }}",
                self.when(30),
                self.condition()
            ),
            1 | 2 => format!(
                "each \"i\" in=\"{}\" {{ {a}; {b} }}",
                self.pick(&["items", "[1, 2]", "items.filter(n, n > key)"])
            ),
            3 => "wait \"1s\"".to_owned(),
            _ => a,
        }
    }

    fn requirement(&mut self, number: usize, states: usize) -> String {
        let [start, passed, done] = [(); 3].map(|()| format!("s{}", self.below(states)));
        let (start, done) = (format!(" from=\"{start}\""), format!("{done}:done"));
        let from = self.pick(&["", " from=\"agent/writer\"", &start]);
        let through = self.pick(&[&*passed, &done, "agent/reader", "sh/*:done", "ask/*"]);
        let to = self.pick(&["end/success", "good", "bad"]);
        let when = self.chance(60).then(|| format!(" when=\"{}\"", self.pick(&ATOMS[..9])));
        let when = when.unwrap_or_default();
        format!("require \"r{number}\"{from} to=\"{to}\" through=\"{through}\"{when}")
    }

    fn route(&mut self, outcome: &str, is_last: bool, state: usize, states: usize) -> String {
        let goes_on = self.chance(if is_last { 75 } else { 30 });
        let goto = match if goes_on { state + 1 } else { self.below(states + 2) } {
            next if next < states => format!("s{next}"),
            next if next == states => "good".into(),
            _ => "bad".into(),
        };
        let when = self.when(if is_last { 8 } else { 70 });
        let is_bounded = !is_last && (when.is_empty() || self.chance(40));
        let bound = if is_bounded { self.bound() } else { String::new() };
        let set = if self.chance(15) { format!(" {{ {} }}", self.set()) } else { String::new() };
        let resume = self.pick(&["", "", " resume=#true"]);
        format!("on \"{outcome}\" goto=\"{goto}\"{when}{bound}{resume}{set}")
    }

    fn workflow(&mut self, name: &str) -> Vec<String> {
        let (count, is_main) = (2 + self.below(5), name == "main");
        let mut lines = vec![format!("workflow \"{name}\" format=1 start=\"s0\"")];
        lines.extend(DECLARATIONS.lines().map(str::to_owned));
        if is_main {
            lines.extend((0..6).map(|number| self.requirement(number, count)));
        }
        for index in 0..count {
            lines.push(format!("state \"s{index}\" {{"));
            lines.extend((0..self.below(4)).map(|_| self.step(is_main)));
            let mut outcomes = vec!["done", "fail"];
            match self.below(8) {
                0 => {
                    lines.push("ask \"?\" { choice \"yes\"; choice \"no\" }".into());
                    outcomes = vec!["yes", "no", "fail"];
                }
                1 => {
                    lines.push(format!("converge measure=\"9 - key % 9\"{}", self.bound()));
                    outcomes = vec!["converged", "diverged", "exhausted", "continue", "fail"];
                }
                _ => {}
            }
            let faults = ["error", "timeout", "violation", "interrupted"];
            outcomes.extend(faults.into_iter().filter(|_| self.chance(15)));
            for outcome in outcomes {
                let routes = 1 + self.below(3);
                lines
                    .extend((1..=routes).map(|at| self.route(outcome, at == routes, index, count)));
            }
            lines.push("} // state".into());
        }
        lines.extend(["state \"good\" { end \"success\" } // state", BAD].map(str::to_owned));
        lines
    }
}

/// An accepted workflow, and the codes of the errors that it had on the way.
pub fn generate(random: &mut Random) -> (Option<Checked>, Vec<Code>) {
    let mut reported = Vec::new();
    let mut files = Pinned::new();
    let mut accepted = None;
    for name in ["callee", "main"] {
        let (file, mut lines) = (format!("{name}.kdl"), random.workflow(name));
        for _ in 0..12 {
            files.insert(file.clone(), lines.join("\n"));
            lines = files[&file].split('\n').map(str::to_owned).collect();
            let (checked, diagnostics) = check(&file, Files::Pinned(&files));
            accepted = checked;
            if accepted.is_some() {
                break;
            }
            for found in diagnostics.iter().filter(|found| found.code != Code::Unused) {
                reported.push(found.code);
                let line = if found.file == file {
                    Some(found.line - 1)
                } else {
                    lines.iter().position(|line| line.contains("call "))
                };
                line.into_iter().for_each(|line| repair(&mut lines, line, &found));
            }
        }
    }
    (accepted, reported)
}

/// No line moves, so that the other errors of the same pass still point at theirs.
fn repair(lines: &mut [String], line: usize, found: &Diagnostic) {
    let close = (line..lines.len()).find(|at| lines[*at].ends_with("} // state")).unwrap_or(line);
    match found.code {
        Code::UnreachableState => lines[line..=close].fill(String::new()),
        Code::UnhandledOutcome => {
            let outcome = found.message.rsplit('`').nth(1).unwrap();
            lines[close] = lines[close]
                .replace("} // state", &format!("on \"{outcome}\" goto=\"bad\"\n}} // state"));
        }
        Code::UnknownName if lines[line].starts_with("on") && found.message.contains("`bad`") => {
            *lines.last_mut().unwrap() = BAD.into();
        }
        Code::NoExit => {}
        _ => lines[line].clear(),
    }
}
