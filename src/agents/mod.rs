//! The programs that play a role.
