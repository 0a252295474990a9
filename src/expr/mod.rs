//! Types, values, conditions and templates.
