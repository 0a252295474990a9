//! The `pr` steps against a real Gitea on loopback, and through the real `gh`.

#[path = "../support/gitea.rs"]
mod gitea;
mod gitea_steps;
mod github;
mod legion;
#[path = "../support/pr_step.rs"]
mod pr_step;
#[path = "../support/mod.rs"]
mod support;
#[path = "../legion/task.rs"]
mod task;
