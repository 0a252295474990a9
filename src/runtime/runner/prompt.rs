//! What an agent is told in one call: its task, with the brief, comments and lessons as they are now.

use crate::engine::machine::{AgentCall, Task};
use crate::host::agents::Agent;
use crate::runtime::Result;
use crate::runtime::backoff::{BoundAgent, Pause};
use crate::runtime::executor::AgentContext;
use crate::runtime::store::Run;

const CUT_SHORT: &str = "\n\n# An earlier try\n\nAn earlier try at this was cut short. What it \
                         did in the files still stands, so look at that and go on from there.\n";

pub(super) fn context(
    run: &Run,
    task: &Task,
    call: &AgentCall,
    bound: BoundAgent,
    mut pause: Pause,
) -> Result<AgentContext> {
    let begun = pause.conversation.take().filter(|(with, _)| *with == bound.agent.to_string());
    let was_cut_short = begun.is_some() || pause.changed;
    let mut continues = begun.map(|(_, session)| session).or(call.continues.clone());
    if continues.as_ref().map_or(Ok(false), |session| run.has_lost(session))? {
        continues = None;
    }
    let (key, handout) = run.begin_agent_step(task.id, call.continues.as_deref())?;
    let system = [
        Some(call.system_prompt(&handout.brief)),
        handout.lessons(),
        Some(Agent::tool_guide(Some(&bound.agent), task.nested)),
    ];
    let earlier = bound.agent.is_replay().then(|| run.agent_calls(bound.is_fallback));
    Ok(AgentContext {
        key,
        system: system.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
        prompt: handout.with_comments(&call.prompt) + if was_cut_short { CUT_SHORT } else { "" },
        earlier_usage: continues.as_ref().map_or(Ok(None), |it| run.session_usage(it))?,
        earlier: earlier.transpose()?.unwrap_or_default(),
        continues,
        was_cut_short,
        bound,
        pause,
    })
}
