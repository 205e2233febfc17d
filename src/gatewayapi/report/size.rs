//! Sizes in messages about budgets.

use std::fmt;

pub const OVER_BUDGET: &str = "OverBudget";

/// Bytes, rounded so that a small change elsewhere rewrites no status.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    tenths: u64,
    unit: &'static str,
}

impl Size {
    /// Costs round up and limits down, so that a cost over a limit always reads as over it.
    pub fn at_least(bytes: u64) -> Self {
        Self::rounded(bytes, f64::ceil)
    }

    pub fn at_most(bytes: u64) -> Self {
        Self::rounded(bytes, f64::floor)
    }

    fn rounded(bytes: u64, round: fn(f64) -> f64) -> Self {
        let (shift, unit) = match bytes {
            0x4000_0000.. => (30, "GiB"),
            0x10_0000.. => (20, "MiB"),
            _ => (10, "KiB"),
        };
        Self { tenths: round(bytes as f64 * 10.0 / f64::from(1 << shift)) as u64, unit }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.tenths as f64 / 10.0, self.unit)
    }
}
