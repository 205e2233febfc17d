//! What each policy does to real requests.

mod access;
mod backend;
mod credentials;
mod examples;
mod listener;
mod login;
mod services;
mod tokens;
mod traffic;

use crate::support::{Backend, GATEWAY, Gatewright, route};

/// An object of ours. `spec` is YAML in flow style, without its braces.
fn object(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "\n---\napiVersion: gatewright.dev/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"
    )
}

/// A policy on `target`, which is `Kind/name` or `Kind/name/section`.
fn policy(kind: &str, name: &str, target: &str, spec: &str) -> String {
    let parts: Vec<_> = target.split('/').collect();
    let group = if parts[0] == "Service" { "''" } else { "gateway.networking.k8s.io" };
    let section = parts.get(2).map_or(String::new(), |name| format!(", sectionName: {name}"));
    let target = format!("{{group: {group}, kind: {}, name: {}{section}}}", parts[0], parts[1]);
    object(kind, name, &format!("targetRefs: [{target}], {spec}"))
}

/// A route for `/name` to the Service `app`, with a TrafficPolicy of the same name.
fn route_with(name: &str, spec: &str) -> String {
    route(name, "app") + &policy("TrafficPolicy", name, &format!("HTTPRoute/{name}"), spec)
}

fn secret(name: &str, entries: &str) -> String {
    format!(
        "\n---\napiVersion: v1\nkind: Secret\nmetadata: {{name: {name}}}\nstringData: {{{entries}}}\n"
    )
}

/// The Gateway `edge`, the Service `app`, an unprotected route `/open`, and `more.yaml`.
struct Site {
    run: Gatewright,
    _app: Backend,
}

impl Site {
    async fn start(more: &str) -> Self {
        Self::before(Backend::start("app").await, more).await
    }

    async fn before(app: Backend, more: &str) -> Self {
        let base = format!("{GATEWAY}{}{}", app.service(), route("open", "app"));
        let run = Gatewright::start_on(|folder| {
            std::fs::write(folder.join("main.yaml"), base).unwrap();
            std::fs::write(folder.join("more.yaml"), more).unwrap();
            folder
        });
        run.logs(&["default/edge", "Programmed"]).await;
        Self { run, _app: app }
    }

    fn change_to(&self, more: &str) {
        self.run.write("more.yaml", more);
    }
}

impl std::ops::Deref for Site {
    type Target = Gatewright;

    fn deref(&self) -> &Gatewright {
        &self.run
    }
}
