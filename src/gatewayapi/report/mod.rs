//! What every stage reports: faults, verdicts, the trace of why, and the IR itself.

pub mod effect;
pub mod fault;
pub mod field;
pub mod ingress;
pub mod message;
pub mod output;
pub mod size;
pub mod trace;
pub mod verdict;
