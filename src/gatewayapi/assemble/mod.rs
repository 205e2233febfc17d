//! Puts together each Gateway's IR, within its budgets.

pub mod budget;
pub mod fallback;
