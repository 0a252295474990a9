//! Random workflows, with one step, route or key on each line that the checks may object to.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const DECLARATIONS: &str = r#"input "strict" type="bool"; input "tries" type="int"; input "level" type="level"
input "items" type="list<int>"; enum "level" "low" "mid" "high"; type "verdict" is="{ok: bool, level: level}"
var job type=int; var "v" type="verdict"; var "out" type="{code: int}"; input patience type=duration default="1m"
let policy="{careful: strict || rank(mode, key).high, level: flag ? level : mode}" gap="9 - key % 9"
table "rank" { given l=level n=int; gives high=bool; row l="high" high=#true; row n=">=2" high=#true; row high=#false }
role "writer" retries="tries" { writes "**" }; role "reader" retries=1 repairs=1; role "spare"
role deputy like=writer; role eager like=reader repairs=3
command probe eval="'x'" timeout="{{patience}}""#;

/// Each may be the workflow's or a group's. A group gives a first value to those that have none.
const VARIABLES: [&str; 5] = [
    "var flag type=bool default=#false",
    "var mode type=level default=low",
    "var key type=int default=0",
    "var late type=bool",
    "var talk type=session",
];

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

const RARE_ATOMS: [&str; 5] = [
    "talk.finished",
    "last.text == ''",
    "'a' in last.failed",
    "last.strays == []",
    "last.secrets == []",
];

/// It is in no group with `keep`, so a run ends with the values that it has on entering.
pub const BAD: &str = "state bad group=Ends { end failure } // end";

/// What follows this line goes into an imported file.
pub const PART: &str = "// part";

pub struct Random {
    numbers: TestRng,
    /// How often, in percent, the present workflow takes up a way of saying a thing once.
    reuse: usize,
    /// It sets `flag` first, and many of its states have no route for when that is undone.
    relies_on_flag: bool,
    /// The state with a `queue`. Its items start at the next one.
    home: Option<usize>,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let numbers = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        Self { numbers, reuse: 0, relies_on_flag: false, home: None }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.numbers.next_u32() as usize % bound
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len())]
    }

    fn reuses(&mut self) -> bool {
        self.chance(self.reuse)
    }

    fn condition(&mut self) -> String {
        let [a, b] = [(); 2]
            .map(|()| if self.chance(15) { self.pick(&RARE_ATOMS) } else { self.pick(&ATOMS) });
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

    fn assignment(&mut self) -> (&'static str, String) {
        match self.below(5) {
            0 => ("key", "key + 1".into()),
            1 => {
                let levels = ["level", "'high'", "'mid'", "v.level", "flag ? 'low' : mode"];
                ("mode", self.pick(&levels).into())
            }
            2 => ("late", self.condition()),
            3 => ("flag", self.pick(&["true", "false"]).into()),
            _ => ("flag", self.condition()),
        }
    }

    fn set(&mut self, when_percent: usize) -> String {
        let [(name, value), (other, second)] = [(); 2].map(|()| self.assignment());
        if name != other && self.reuses() {
            format!("set {name}={value:?} {other}={second:?}")
        } else {
            format!("set {name} to={value:?}{}", self.when(when_percent))
        }
    }

    fn sets_on_the_way(&mut self, percent: usize) -> String {
        if self.chance(percent) { format!(" {{ {} }}", self.set(20)) } else { String::new() }
    }

    fn text(&mut self) -> &'static str {
        self.pick(&["go", "go", "{{key}}", "{{v.ok}}", "{{late}}"])
    }

    /// A step that may stand inside another.
    fn work(&mut self, can_call: bool) -> String {
        let is_copy = self.reuses();
        let step = match self.below(9) {
            0 | 1 => {
                let role = if is_copy { "deputy" } else { "writer" };
                let session = self.pick(&["", " session=talk", " session=talk", " continues=talk"]);
                format!("agent {role} text={:?}{session}", self.text())
            }
            2 | 3 => {
                let role = if is_copy { "eager" } else { "reader" };
                let fallback = self.pick(&["", "", " fallback=spare"]);
                format!("agent {role} text=x output=verdict into=v{fallback}")
            }
            4 if is_copy => format!("sh like=probe into=out{}", self.pick(&["", " expect=any"])),
            4 => r#"sh x into=out timeout="1m""#.into(),
            5 if can_call => {
                return "call callee.kdl { with strict=flag tries=tries level=mode items=items }"
                    .into();
            }
            6 if self.chance(50) => format!("delete {:?}", self.text()),
            6 => "git commit message=x".into(),
            _ => return self.set(20),
        };
        step + &self.when(20)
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
            3 => format!("wait {:?}", self.pick(&["1s", "{{patience}}"])),
            _ => a,
        }
    }

    fn queue(&mut self, start: usize) -> String {
        let list = self.pick(&["items", "[1, 2, 3]", "[1, 2, 3]", "[key, key + 1]"]);
        let (max, parallel) = (self.pick(&["2", "3", "tries"]), 1 + self.below(3));
        format!("queue job in={list:?} start=s{start} max={max} parallel={parallel}")
    }

    fn requirement(&mut self, number: usize, states: usize) -> String {
        let [start, passed, done] = [(); 3].map(|()| format!("s{}", self.below(states)));
        let (start, done) = (format!(" from=\"{start}\""), format!("{done}:done"));
        let from = self.pick(&["", " from=\"agent/writer\"", &start]);
        let through = self.pick(&[&*passed, &done, "agent/reader", "sh/*:done", "ask/*"]);
        let to = self.pick(&["end/success", "bad"]);
        let when = self.chance(60).then(|| format!(" when=\"{}\"", self.pick(&ATOMS[..9])));
        let when = when.unwrap_or_default();
        format!("require \"r{number}\"{from} to=\"{to}\" through=\"{through}\"{when}")
    }

    fn target(&mut self, goes_on_percent: usize, state: usize, states: usize) -> String {
        let next = if self.chance(goes_on_percent) { state + 1 } else { self.below(states + 2) };
        // An item that got to a state before the queue's would go through those, and not end.
        if let Some(home) = self.home.filter(|home| state > *home)
            && (next < home || next >= states && self.chance(75))
        {
            return format!("s{home}");
        }
        match next {
            next if self.home == Some(state) && next == state + 1 => "good".into(),
            next if next < states => format!("s{next}"),
            next if next == states => "good".into(),
            _ => "bad".into(),
        }
    }

    fn route(&mut self, outcome: &str, is_last: bool, goto: &str) -> String {
        let when = match is_last {
            true if self.relies_on_flag && self.chance(60) => " when=flag".into(),
            _ => self.when(if is_last { 8 } else { 70 }),
        };
        let is_bounded = !is_last && (when.is_empty() || self.chance(40));
        let bound = if is_bounded { self.bound() } else { String::new() };
        let (resume, set) = (self.pick(&["", "", " resume=#true"]), self.sets_on_the_way(15));
        format!("on {outcome} goto={goto}{when}{bound}{resume}{set}")
    }

    /// The routes for these outcomes, and for some faults.
    fn routes(&mut self, outcomes: &[&str], state: usize, states: usize) -> Vec<String> {
        let faults = ["error", "timeout", "violation", "interrupted"];
        let faults = Vec::from_iter(faults.into_iter().filter(|_| self.chance(15)));
        let mut lines = Vec::new();
        for outcome in outcomes.iter().chain(&faults) {
            for left in (0..=self.below(3)).rev() {
                let goto = self.target(if left == 0 { 75 } else { 30 }, state, states);
                lines.push(self.route(outcome, left == 0, &goto));
            }
        }
        lines
    }

    fn choice(&mut self, name: &str, states: usize) -> String {
        let (goto, resume) = (self.target(0, 0, states), self.pick(&["", "", " resume=#true"]));
        format!("choice {name} goto={goto}{resume}{}", self.sets_on_the_way(60))
    }

    fn pattern(&mut self, can_call: bool) -> Vec<String> {
        let lines = [
            "pattern stage {".into(),
            "param role default=reader".into(),
            "param guard default=\"\"".into(),
            "param next default=bad".into(),
            self.step(can_call),
            "agent $role text=$state when=$guard".into(),
            self.route("done", false, "$state"),
            self.route("done", true, "$next"),
            "} // end".into(),
        ];
        lines.into()
    }

    /// Its lines are indented, which tells them from a state's.
    fn group(&mut self, head: &str, start: usize, states: usize, vars: Vec<String>) -> Vec<String> {
        let mut body = vars;
        if self.reuses() {
            let write = format!("write status text={:?}", self.text());
            body.extend([write, self.set(20)].map(|step| format!("keep {{ {step} }}")));
        }
        if self.chance(70) {
            let name = self.pick(&["no", "quit", "quit"]);
            body.push(self.choice(name, states));
        }
        let outcomes = Vec::from_iter(["done", "fail"].into_iter().filter(|_| self.reuses()));
        body.extend(self.routes(&outcomes, states - 1, states));
        let start = if self.chance(80) { format!("start=s{start} \\") } else { "\\".into() };
        let serial = if self.home.is_some() && self.chance(50) { " serial=#true" } else { "" };
        let head = [format!("group {head}{serial} \\"), start, "{".into()];
        let body = body.iter().map(|line| format!("  {line}"));
        head.into_iter().chain(body).chain(["} // end".into()]).collect()
    }

    fn state(&mut self, index: usize, states: usize, can_call: bool, group: &str) -> Vec<String> {
        let has_pattern = self.reuses() && self.chance(30);
        let like = if has_pattern { " like=stage" } else { "" };
        let mut lines = vec![format!("state s{index}{like}{group} \\")];
        if self.reuses() && self.chance(30) {
            lines.push(format!("focus={:?} \\", self.text()));
        }
        lines.push("{".into());
        lines.extend((index == 0 && self.relies_on_flag).then(|| "set flag to=\"true\"".into()));
        lines.extend((0..self.below(4)).map(|_| self.step(can_call)));
        lines.extend((self.home == Some(index)).then(|| self.queue(index + 1)));
        let mut outcomes = vec!["done", "fail"];
        match self.below(7) {
            _ if has_pattern => {
                let role = self.pick(&["writer", "reader", "eager"]);
                lines.push(format!("args role={role} next={}", self.target(75, index, states)));
                lines.extend(self.chance(50).then(|| format!("args guard={:?}", self.condition())));
                outcomes = vec!["fail"];
            }
            0 if self.reuses() => {
                let choice = self.choice("no", states);
                lines.extend(["ask \"?\" { choice yes".into(), choice, "}".into()]);
                outcomes = vec!["yes", "fail"];
            }
            0 => {
                lines.push("ask \"?\" { choice yes; choice no }".into());
                outcomes = vec!["yes", "no", "fail"];
            }
            1 => {
                let beaten = " baseline=\"gap + 1\"";
                let baseline = self.pick(&["", beaten, beaten, " baseline=out.code"]);
                lines.push(format!("converge measure=gap{}{baseline}", self.bound()));
                outcomes = vec!["converged", "diverged", "exhausted", "fail"];
                if self.chance(50) {
                    outcomes.push("continue");
                } else {
                    lines.push(format!("on continue goto=s{}", self.below(index + 1)));
                }
            }
            _ => {}
        }
        // The rest is left to its group.
        outcomes.retain(|it| group.is_empty() || self.chance(if *it == "fail" { 40 } else { 90 }));
        lines.extend(self.routes(&outcomes, index, states));
        lines.push("} // end".into());
        lines
    }

    pub fn workflow(&mut self, name: &str) -> Vec<String> {
        (self.reuse, self.relies_on_flag) = (self.pick(&[15, 50, 80]), self.chance(30));
        let is_main = name == "main";
        let count = if is_main { 2 + self.below(5) } else { 1 + self.below(3) };
        self.home = (count > 1 && self.chance(40)).then(|| self.below(count - 1) / 2);
        let variables = VARIABLES.map(|variable| match self.home.is_some() && self.chance(40) {
            true => format!("{variable} shared=#true"),
            false => variable.to_owned(),
        });
        let mut lines = vec![format!("workflow {name} format=1 start=s0")];
        lines.extend(DECLARATIONS.lines().map(str::to_owned));
        if is_main {
            lines.extend((0..10).map(|number| self.requirement(number, count)));
        }
        let groups = usize::from(self.chance(30) || self.reuses()) + usize::from(self.reuses());
        let heads = &["outer", "inner within=outer"][..groups];
        // A home is a group's place in `heads`, or past them the workflow.
        let mut homes = VARIABLES.map(|_| self.below(groups + 2));
        if self.relies_on_flag {
            homes[0] = self.below(groups.max(1));
        }
        let of = |home: &dyn Fn(usize) -> bool| {
            Vec::from_iter(
                variables.iter().zip(homes).filter(|it| home(it.1)).map(|it| it.0.to_string()),
            )
        };
        lines.extend(of(&|home| home >= groups));

        let mut blocks = vec![self.pattern(is_main)];
        let firsts = [self.below(2), self.below(count)];
        for (at, head) in heads.iter().enumerate() {
            let start = if self.chance(70) { firsts[at] } else { self.below(count) };
            blocks.push(self.group(head, start, count, of(&|home| home == at)));
        }
        for index in 0..count {
            let group = (0..groups).rfind(|at| index >= firsts[*at]);
            let group = group.map_or("", |at| [" group=outer", " group=inner"][at]);
            blocks.push(self.state(index, count, is_main, group));
        }
        blocks.push(vec!["state good { end success } // end".into(), BAD.into()]);
        if self.reuses() {
            lines.push(format!("import {name}-part.kdl"));
            blocks.insert(self.below(blocks.len()), vec![PART.into()]);
        }
        lines.into_iter().chain(blocks.into_iter().flatten()).collect()
    }
}
