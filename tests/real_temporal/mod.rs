//! Runs on workers, against a real Temporal server on loopback, from `WF_TEST_TEMPORAL`.

mod applying;
mod commands;
mod connection;
mod cut_off;
mod demos;
mod history;
mod machine;
mod moving;
mod outages;
mod proxy;
mod secrets;
mod server;
mod sizes;
mod slots;
mod survival;
mod team;
mod watch;
