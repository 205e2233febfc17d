//! `gatewright run`, through real Envoy.

mod budgets;
mod grpc;
mod ingress;
mod lifecycle;
mod quickstart;
mod reload;
mod service;
mod tenants;
mod traffic;
mod udp;

use crate::support::{Backend, GATEWAY, Gatewright, route};

/// Serves `/app` from the backend `one`. The Service `two` is there to be switched to.
struct Serving {
    gatewright: Gatewright,
    _backends: [Backend; 2],
}

impl Serving {
    /// The route is alone in `route.yaml`.
    async fn start() -> Self {
        let backends = [Backend::start("one").await, Backend::start("two").await];
        let main = format!("{GATEWAY}{}{}", backends[0].service(), backends[1].service());
        let gatewright = Gatewright::start(&main);
        gatewright.write("route.yaml", &route("app", "one"));
        gatewright.get("/app").reaches("one").await;
        Self { gatewright, _backends: backends }
    }
}

impl std::ops::Deref for Serving {
    type Target = Gatewright;

    fn deref(&self) -> &Gatewright {
        &self.gatewright
    }
}
