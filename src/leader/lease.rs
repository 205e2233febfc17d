//! client-go's algorithm on one Lease.
//!
//! Every update carries the resourceVersion that was read, so only one contender's can succeed.
//! The times in the Lease are for people: expiry is measured on our own clock, from when we saw
//! the Lease change.

use std::{net::IpAddr, time::Duration};

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::{Api, api::ObjectMeta, api::PostParams};
use tokio::time::Instant;

use super::Role;

const NAME: &str = "gatewright";
/// How long the others wait for a holder that has stopped renewing.
pub const LEASE_SECONDS: u16 = 15;

pub struct Candidate {
    leases: Api<Lease>,
    /// `ADDRESS_POD_RANDOM`: it tells followers where the leader is, and differs after a restart.
    identity: String,
    /// The Lease as we last saw it, and when we first saw it so.
    seen: Option<(LeaseSpec, Instant)>,
}

impl Candidate {
    pub fn new(leases: Api<Lease>, address: IpAddr) -> Self {
        let pod = std::env::var("HOSTNAME").unwrap_or_default();
        Self { leases, identity: format!("{address}_{pod}_{:016x}", fastrand::u64(..)), seen: None }
    }

    /// Takes or renews the Lease unless another replica holds it.
    pub async fn contend(&mut self) -> kube::Result<Role> {
        let lease = self.leases.get_opt(NAME).await?;
        // A deleted Lease frees nothing: its holder leads on until it finds out.
        if let Some(lease) = &lease {
            self.observe(lease.spec.clone().unwrap_or_default());
        }
        if let Some(rival) = self.rival() {
            let address = rival.split_once('_').and_then(|(address, _)| address.parse().ok());
            return Ok(Role::Follower(address));
        }
        let params = PostParams::default();
        let written = match lease {
            Some(lease) => self.leases.replace(NAME, &params, &self.claim(lease)).await?,
            None => {
                let metadata = ObjectMeta { name: Some(NAME.to_owned()), ..ObjectMeta::default() };
                self.leases.create(&params, &self.claim(Lease { metadata, spec: None })).await?
            }
        };
        self.observe(written.spec.unwrap_or_default());
        Ok(Role::Leader)
    }

    /// Frees the Lease if it is ours.
    pub async fn release(&self) -> kube::Result<()> {
        let Some(mut lease) = self.leases.get_opt(NAME).await? else { return Ok(()) };
        if let Some(spec) = lease.spec.as_mut().filter(|spec| self.holds(spec)) {
            spec.holder_identity = None;
            self.leases.replace(NAME, &PostParams::default(), &lease).await?;
        }
        Ok(())
    }

    fn observe(&mut self, spec: LeaseSpec) {
        if self.seen.as_ref().is_none_or(|(seen, _)| *seen != spec) {
            self.seen = Some((spec, Instant::now()));
        }
    }

    fn holds(&self, spec: &LeaseSpec) -> bool {
        spec.holder_identity.as_ref() == Some(&self.identity)
    }

    /// Another holder, whose time has not run out.
    fn rival(&self) -> Option<&str> {
        let (spec, since) = self.seen.as_ref()?;
        let seconds = spec.lease_duration_seconds.unwrap_or(LEASE_SECONDS.into());
        let live = since.elapsed() < Duration::from_secs(seconds.unsigned_abs().into());
        let holder = spec.holder_identity.as_deref()?;
        (live && !holder.is_empty() && !self.holds(spec)).then_some(holder)
    }

    fn claim(&self, mut lease: Lease) -> Lease {
        let now = Some(MicroTime(jiff::Timestamp::now()));
        let spec = lease.spec.get_or_insert_default();
        if !self.holds(spec) {
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time = now.clone();
            spec.lease_transitions =
                Some(spec.lease_transitions.map_or(0, |n| n.saturating_add(1)));
        }
        spec.lease_duration_seconds = Some(LEASE_SECONDS.into());
        spec.renew_time = now;
        lease
    }
}
