//! The rules of a run, as pure functions. It never knows files, the clock or randomness.

pub(crate) mod brief;
pub(crate) mod machine;
pub(crate) mod spending;
