//! What a run has spent, by role and by the states in which the role works.

use std::time::Duration;

use super::plain;
use crate::engine::spending::Tally;
use crate::runtime::store::Summary;
use crate::shared::text::pluralize;

/// Empty for a run that has called no agent and has no cap.
pub(super) fn spending(summary: &Summary) -> String {
    let (spent, mut lines) = (&summary.spending, Vec::new());
    let describe = |tally: &Tally| {
        let calls = pluralize(tally.calls, "call");
        if tally.is_known() { format!("{calls}, {tally}") } else { calls }
    };
    if spent.total.calls > 0 {
        let worked = humantime::format_duration(Duration::from_secs(summary.worked_seconds as u64));
        lines.push(format!("Spent in {worked} of work: {}", describe(&spent.total)));
    }
    for (role, tally) in spent.roles.iter().filter(|(_, tally)| tally.is_known()) {
        let steps = spent.steps.iter();
        let steps: Vec<_> = steps.filter_map(|(state, it)| Some((state, it.get(role)?))).collect();
        if let [(state, _)] = steps[..] {
            lines.push(format!("  {role} in `{state}`: {}", describe(tally)));
        } else {
            lines.push(format!("  {role}: {}", describe(tally)));
            lines.extend(
                steps
                    .iter()
                    .filter(|(_, it)| it.is_known())
                    .map(|(state, it)| format!("    in `{state}`: {}", describe(it))),
            );
        }
    }
    let caps = summary.caps.to_string();
    lines.extend((!caps.is_empty()).then(|| format!("Caps: {caps}")));
    plain(&lines.join("\n"))
}
