//! Tools for those who write workflows. It never knows the store.

pub(crate) mod compare;
pub(crate) mod docs;
pub(crate) mod fork;
pub(crate) mod format;
pub(crate) mod scenario;
