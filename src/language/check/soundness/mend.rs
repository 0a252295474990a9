//! Mends a random workflow line by line until the checks accept it. What is left stands as near to a
//! mistake as the checks allow.

use super::generate::{BAD, PART, Random};
use crate::language::check::{Checked, check};
use crate::language::diagnostic::{Code, Diagnostic};
use crate::language::spec::{Files, Pinned};

/// An accepted workflow, and the codes of the errors that it had on the way.
pub fn accepted(random: &mut Random) -> (Option<Checked>, Vec<Code>) {
    let mut reported = Vec::new();
    let mut files = Pinned::new();
    let mut accepted = None;
    for name in ["callee", "main"] {
        let (file, part) = (format!("{name}.kdl"), format!("{name}-part.kdl"));
        let mut lines = random.workflow(name);
        for _ in 0..12 {
            lines = lines.join("\n").split('\n').map(str::to_owned).collect();
            let cut = lines.iter().position(|line| line == PART).unwrap_or(lines.len());
            files.insert(file.clone(), lines[..cut].join("\n"));
            files.insert(part.clone(), lines[cut..].join("\n"));
            let (checked, diagnostics) = check(&file, Files::Pinned(&files));
            accepted = checked;
            if accepted.is_some() {
                break;
            }
            for found in diagnostics.iter().filter(|found| found.code != Code::Unused) {
                reported.push(found.code);
                let line = match &found.file {
                    own if *own == file => Some(found.line - 1),
                    own if *own == part => Some(cut + found.line - 1),
                    _ => lines.iter().position(|line| line.contains("call ")),
                };
                line.into_iter().for_each(|line| repair(&mut lines, line, &found));
            }
        }
    }
    (accepted, reported)
}

/// No line moves, so that the other errors of the same pass still point at theirs.
fn repair(lines: &mut [String], line: usize, found: &Diagnostic) {
    let close = (line..lines.len()).find(|at| lines[*at].ends_with("} // end")).unwrap_or(line);
    match found.code {
        Code::UnreachableState if !lines[line].is_empty() => {
            lines[line..=close].fill(String::new())
        }
        Code::UnhandledOutcome if !lines[line].is_empty() => {
            let outcome = found.message.rsplit('`').nth(1).unwrap();
            let route = format!("\non {outcome} goto=bad\n}} // end");
            lines[close] = lines[close].replace("} // end", &route);
        }
        Code::UnknownName
            if !lines[line].starts_with("require") && found.message.contains("`bad`") =>
        {
            *lines.last_mut().unwrap() = BAD.into();
        }
        Code::NoExit => {}
        _ if lines[line].ends_with('\\') => lines[line] = "\\".into(),
        _ => lines[line].clear(),
    }
}
