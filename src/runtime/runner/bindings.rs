//! Which agent plays each role.

use std::collections::{BTreeMap, BTreeSet};

use crate::host::agents::Agent;
use crate::host::process::Supervisor;
use crate::language::spec::{StepKind, Workflow};
use crate::runtime::{Result, RunError};
use crate::shared::suggest::suggestion;

/// The agents that the user chose.
#[derive(Debug, Default)]
pub(crate) struct Bindings {
    pub all: Option<Agent>,
    pub by_role: BTreeMap<String, Agent>,
    /// By role.
    pub fallbacks: BTreeMap<String, Agent>,
}

impl Bindings {
    /// An agent for every role that a step may ask. `earlier` fills in where nothing was chosen now.
    pub fn resolve(
        &self,
        workflow: &Workflow,
        earlier: &BTreeMap<String, Agent>,
    ) -> Result<BTreeMap<String, Agent>> {
        let workflows = workflow.with_callees();
        let declared: BTreeSet<&String> =
            workflows.iter().flat_map(|workflow| workflow.roles.keys()).collect();
        let mut named = self.by_role.keys().chain(self.fallbacks.keys());
        if let Some(role) = named.find(|role| !declared.contains(role)) {
            let advice = suggestion(role, declared);
            return Err(RunError::Usage(format!("the workflow has no role `{role}`; {advice}")));
        }
        let (mut bound, mut missing) = (BTreeMap::new(), BTreeSet::new());
        for step in workflows.iter().flat_map(|workflow| workflow.steps()) {
            let StepKind::Agent(step) = &step.kind else { continue };
            for role in step.all_roles() {
                match self.by_role.get(role).or(self.all.as_ref()).or(earlier.get(role)) {
                    Some(agent) => drop(bound.insert(role.clone(), agent.clone())),
                    None => drop(missing.insert(format!("`{role}`"))),
                }
            }
        }
        if !missing.is_empty() {
            return Err(RunError::NoAgent(Vec::from_iter(missing).join(", ")));
        }
        Ok(bound)
    }
}

/// Checks each different agent once, which spends nothing.
pub(super) async fn check_agents(
    agents: impl Iterator<Item = &Agent>,
    supervisor: &Supervisor,
) -> Result<()> {
    let distinct: BTreeMap<String, &Agent> =
        agents.map(|agent| (agent.to_string(), agent)).collect();
    for agent in distinct.values() {
        agent.check(supervisor).await?;
    }
    Ok(())
}
