//! The `pr` steps against a real Gitea on loopback.

#[path = "../support/gitea.rs"]
mod gitea;
mod gitea_steps;
#[path = "../support/pr_step.rs"]
mod pr_step;
#[path = "../support/mod.rs"]
mod support;
