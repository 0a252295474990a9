//! The repository and its work tree.
