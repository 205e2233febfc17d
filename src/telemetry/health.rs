//! The answers to the liveness and readiness probes.

use std::collections::BTreeSet;

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Health(watch::Sender<State>);

#[derive(Default)]
struct State {
    awaited: BTreeSet<&'static str>,
    failed: bool,
}

/// Keeps the process unready until it is released. Dropping it releases nothing.
pub struct ReadinessHold {
    health: Health,
    name: &'static str,
}

impl Health {
    pub fn hold(&self, name: &'static str) -> ReadinessHold {
        self.0.send_modify(|state| _ = state.awaited.insert(name));
        ReadinessHold { health: self.clone(), name }
    }

    /// Fails both probes for good.
    pub fn fail(&self) {
        self.0.send_modify(|state| state.failed = true);
    }

    pub fn liveness(&self) -> Result<(), String> {
        if self.0.borrow().failed { Err("stopping".to_owned()) } else { Ok(()) }
    }

    pub fn readiness(&self) -> Result<(), String> {
        self.liveness()?;
        let awaited = Vec::from_iter(self.0.borrow().awaited.iter().copied());
        if awaited.is_empty() {
            Ok(())
        } else {
            Err(format!("waiting for: {}", awaited.join(", ")))
        }
    }
}

impl ReadinessHold {
    pub fn release(self) {
        self.health.0.send_modify(|state| _ = state.awaited.remove(self.name));
    }
}
