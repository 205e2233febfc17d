//! Keeps one Gateway's Envoy running, and serves its xDS socket.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::{net::IpAddr, path::PathBuf, rc::Rc, sync::Arc, time::Duration};

use tokio::net::UnixListener;
use tokio::time::{Instant, sleep};
use tokio::{sync::watch, task::JoinSet};
use tracing::{debug, info, warn};

use super::{Host, envoy::Process};
use crate::infra::addresses;
use crate::message::{FleetFault, FleetState};
use crate::{api::Key, ir::Fleet, xds::Credential};

const FIRST_DELAY: Duration = Duration::from_millis(100);
/// An Envoy that ran for this long starts the delays afresh.
const LONGEST_DELAY: Duration = Duration::from_secs(10);

pub struct Supervisor {
    pub host: Rc<Host>,
    pub gateway: Key,
    pub socket: PathBuf,
    /// Closed when the Envoy is to stop.
    pub fleet: watch::Receiver<Arc<Fleet>>,
}

/// The Envoy is no longer wanted.
struct Dismissed;

impl Supervisor {
    pub async fn run(mut self, listener: UnixListener) {
        let (host, gateway) = (self.host.clone(), self.gateway.clone());
        tokio::select! {
            never = serve_xds(&host, &gateway, listener) => match never {},
            Err(Dismissed) = self.keep_running() => {}
        }
        host.bus.fleet_states.set(gateway, None);
        // If this fails, the socket goes with its folder.
        let _ = std::fs::remove_file(&self.socket);
    }

    async fn keep_running(&mut self) -> Result<Infallible, Dismissed> {
        let mut delay = FIRST_DELAY;
        loop {
            let started = Instant::now();
            let ending = self.run_once().await?;
            if started.elapsed() > LONGEST_DELAY {
                delay = FIRST_DELAY;
            }
            warn!(gateway = %self.gateway, "{ending}; starting it again in {delay:?}");
            self.report_during(Err(&ending), sleep(delay)).await?;
            delay = LONGEST_DELAY.min(delay * 2);
        }
    }

    /// Says how the process ended.
    async fn run_once(&mut self) -> Result<String, Dismissed> {
        // A name of its own keeps a dead process's stream from speaking for the new one.
        let node = format!("{}-{:08x}", self.gateway.name, fastrand::u32(..));
        let mut process = match self.host.envoy.start(&self.gateway, &node, &self.socket) {
            Ok(process) => process,
            Err(error) => return Ok(format!("Envoy did not start ({error})")),
        };
        info!(gateway = %self.gateway, pid = process.id(), "started Envoy");
        match self.report_during(Ok(&node), process.exit()).await {
            Ok(Ok(status)) => Ok(format!("Envoy ended ({status})")),
            Ok(Err(error)) => Ok(format!("Envoy was lost ({error})")),
            Err(Dismissed) => {
                self.drain(&process).await;
                process.stop().await;
                info!(gateway = %self.gateway, "stopped Envoy");
                Err(Dismissed)
            }
        }
    }

    async fn drain(&self, process: &Process) {
        // A Gateway that was removed stops at once, as another may be waiting for its ports.
        let Some(out_of_time) = self.host.shutdown.get() else { return };
        match out_of_time.run_until_cancelled(process.drain()).await {
            Some(Ok(())) => {}
            // An Envoy that is still starting has no admin socket, and no requests.
            Some(Err(error)) => debug!(gateway = %self.gateway, "cannot drain Envoy: {error:#}"),
            None => warn!(gateway = %self.gateway, "closing what is still in flight"),
        }
    }

    /// Keeps the fleet's state current while `work` runs.
    async fn report_during<T>(
        &mut self,
        node: Result<&str, &str>,
        work: impl Future<Output = T>,
    ) -> Result<T, Dismissed> {
        tokio::pin!(work);
        loop {
            let state = state(self.host.address, &self.fleet.borrow_and_update(), node);
            self.host.bus.fleet_states.set(self.gateway.clone(), Some(Arc::new(state)));
            tokio::select! {
                done = &mut work => return Ok(done),
                changed = self.fleet.changed() => changed.map_err(|_| Dismissed)?,
            }
        }
    }
}

/// `node` is the name of the running Envoy, or why there is none.
fn state(address: IpAddr, fleet: &Fleet, node: Result<&str, &str>) -> FleetState {
    let unserved = fleet.addresses.iter().find(|ip| **ip != address && !address.is_unspecified());
    let fault = unserved.map(|wanted| FleetFault {
        reason: "AddressNotUsable",
        message: format!("Envoy listens on {address}, not {wanted}; change that with --address"),
    });
    let mut state = FleetState {
        addresses: vec![address.to_string()],
        ready_proxies: Some(BTreeSet::from_iter(node.map(Arc::from))),
        fault,
        ..FleetState::default()
    };
    addresses::assign(&mut state, Some(fleet), &[]);
    let ended = node.err().map(|why| FleetFault { reason: "NoResources", message: why.to_owned() });
    FleetState { fault: ended.or(state.fault), ..state }
}

/// Only our own user can reach the socket, and it leads to this Gateway's config alone.
async fn serve_xds(host: &Host, gateway: &Key, listener: UnixListener) -> Infallible {
    let mut connections = JoinSet::new();
    loop {
        while connections.try_join_next().is_some() {}
        match listener.accept().await {
            Ok((stream, _)) => {
                let (xds, gateway) = (host.xds.clone(), gateway.clone());
                connections.spawn(async move {
                    let credential = Credential { gateway: gateway.clone() };
                    if let Err(error) = xds.serve_connection(stream, credential).await {
                        debug!(%gateway, "an xDS connection ended: {error:#}");
                    }
                });
            }
            Err(error) => {
                warn!(%gateway, "cannot accept Envoy's xDS connection: {error}");
                sleep(Duration::from_secs(1)).await;
            }
        }
    }
}
