//! The `pr` steps and `wf watch` against a real Gitea on loopback, and through the real `gh`.

mod afk;
mod gitea_steps;
mod github;
mod legion;
mod watch;
