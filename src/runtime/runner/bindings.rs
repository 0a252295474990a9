//! Which agent plays each role.

use std::collections::{BTreeMap, BTreeSet};

use crate::host::agents::Agent;
use crate::host::process::Supervisor;
use crate::language::spec::{StepKind, Workflow};
use crate::runtime::settings::{roles_of, tiers_of};
use crate::runtime::setup::Setup;
use crate::runtime::{Result, RunError};
use crate::shared::suggest::suggestion;

/// The agents that the user chose.
#[derive(Debug, Default)]
pub(crate) struct Bindings {
    pub all: Option<Agent>,
    pub by_role: BTreeMap<String, Agent>,
    pub by_tier: BTreeMap<String, Agent>,
    /// By role.
    pub fallbacks: BTreeMap<String, Agent>,
}

/// What the bindings come to in one workflow.
#[derive(Default)]
pub(crate) struct ResolvedBindings {
    /// Each role that a step may ask, with its agent if it has one.
    pub roles: BTreeMap<String, Option<Agent>>,
    /// What the person should know of the roles that are copies of others.
    pub notes: Vec<String>,
}

impl Bindings {
    /// What a run has `earlier` counts where nothing was chosen now.
    pub fn resolve(
        &self,
        workflow: &Workflow,
        earlier: Option<&Setup>,
    ) -> Result<ResolvedBindings> {
        check_names("role", self.by_role.keys().chain(self.fallbacks.keys()), roles_of(workflow))?;
        check_names("tier", self.by_tier.keys(), tiers_of(workflow))?;
        let (workflows, earlier) =
            (workflow.with_callees(), earlier.filter(|_| self.all.is_none()));
        let own = |role: &str| {
            let mut places = std::iter::once((&self.by_role, &self.by_tier))
                .chain(earlier.map(|setup| (&setup.agents, &setup.tiers)));
            places.find_map(|(by_role, by_tier)| {
                let mut tiers = workflows.iter().filter_map(|it| it.roles.get(role)?.tier.as_ref());
                by_role.get(role).or_else(|| tiers.find_map(|tier| by_tier.get(tier)))
            })
        };
        let mut resolved = ResolvedBindings::default();
        for name in asked_roles(&workflows) {
            let mut agent = own(name);
            let copy =
                workflows.iter().find_map(|it| Some((*it, it.roles.get(name)?.like.as_ref()?)));
            if let (None, Some((owner, like))) = (agent, copy) {
                agent = originals(owner, name).find_map(own);
                resolved.notes.extend(match (agent, own(like), &self.all) {
                    (Some(agent), ..) => Some(format!(
                        "The role `{name}` is like `{like}`, and takes its agent, {agent}."
                    )),
                    (None, Some(theirs), Some(all)) if theirs.to_string() != all.to_string() => {
                        Some(format!(
                            "The role `{name}` is like `{like}`, but takes the default agent, {all}."
                        ))
                    }
                    _ => None,
                });
            }
            resolved.roles.insert(name.clone(), agent.or(self.all.as_ref()).cloned());
        }
        Ok(resolved)
    }
}

impl ResolvedBindings {
    /// By role. A run cannot do without any of them.
    pub(super) fn agents(&self) -> Result<BTreeMap<String, Agent>> {
        let unbound = self.roles.iter().filter(|(_, agent)| agent.is_none());
        let unbound = Vec::from_iter(unbound.map(|(role, _)| format!("`{role}`")));
        let bound = self.roles.iter().map(|(role, agent)| Some((role.clone(), agent.clone()?)));
        bound.collect::<Option<_>>().ok_or_else(|| RunError::NoAgent(unbound.join(", ")))
    }
}

fn check_names<'a>(
    kind: &str,
    mut named: impl Iterator<Item = &'a String>,
    declared: Vec<&str>,
) -> Result<()> {
    let Some(name) = named.find(|name| !declared.contains(&name.as_str())) else { return Ok(()) };
    let advice = suggestion(name, BTreeSet::from_iter(declared));
    Err(RunError::Usage(format!("the workflow has no {kind} `{name}`; {advice}")))
}

fn asked_roles<'w>(workflows: &[&'w Workflow]) -> BTreeSet<&'w String> {
    let mut roles = BTreeSet::new();
    for step in workflows.iter().flat_map(|workflow| workflow.steps()) {
        if let StepKind::Agent(step) = &step.kind {
            roles.extend(step.all_roles());
        }
    }
    roles
}

/// The roles whose agent this one would take, nearest first. Only what a fork adds has any, since
/// settings that were written for the base cannot have thought of it.
fn originals<'w>(workflow: &'w Workflow, role: &'w str) -> impl Iterator<Item = &'w str> {
    let bases = std::iter::successors(Some(workflow), |it| it.parent.as_deref());
    let first = bases.last().unwrap_or(workflow);
    let original = |role: &&str| {
        workflow.roles.get(*role).filter(|_| !first.roles.contains_key(*role))?.like.as_deref()
    };
    // A fork of a fork can make two roles like each other.
    std::iter::successors(Some(role), original).skip(1).take(workflow.roles.len())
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
