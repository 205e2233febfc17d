//! No generated combination of policies, valid or not, lets a stranger reach a protected backend.

use fastrand::Rng;

use super::credentials::{API_KEY, BASIC, FIRST, users};
use super::tokens::{JWT, Signer, issuer};
use super::{Site, object, policy, secret};
use crate::support::{Backend, Request, route};

const ROUNDS: u64 = 25;
const ROUTES: usize = 8;

/// Each asks for what no stranger has, and some are broken.
const DEMANDS: [&[&str]; 6] = [
    &[BASIC, BASIC, BASIC, "basicAuth: {secretRef: {name: absent}}", "basicAuth: 7"],
    &[API_KEY, API_KEY, API_KEY, "apiKey: {secretRef: {name: keys, namespace: other}}"],
    &[JWT, JWT, JWT, "jwt: {extensionRefs: []}"],
    &["oidc: {extensionRef: {name: sso}}", "oidc: {extensionRef: {name: issuer}}"],
    &["externalAuth: {extensionRef: {name: refuser}}"],
    &[
        "authorization: {rules: [{action: Allow, clientCIDRs: [192.0.2.0/24]}]}",
        "authorization: {}",
    ],
];
const OTHER_FIELDS: [&str; 6] = [
    "authenticationMode: Any",
    "cors: {allowOrigins: ['https://friend.test']}",
    "csrf: {}",
    "retry: {attempts: 1}",
    "requestHeaders: {set: [{name: x-api-key, value: one}]}",
    "pathRewrite: {pattern: '^/r', substitution: /open}",
];

struct Policy {
    /// `None` for one that reaches every route.
    route: Option<usize>,
    /// From the rule, 0, to the Gateway.
    distance: usize,
    demands: bool,
    allows_opt_out: bool,
    opts_out: bool,
    manifest: String,
}

impl Policy {
    fn generate(random: &mut Rng, index: usize) -> Self {
        let (route, distance) = match index {
            0 | 1 => (None, random.usize(2..4)),
            _ => (Some(random.usize(..ROUTES)), random.usize(..2)),
        };
        let on_route = format!("HTTPRoute/r{}", route.unwrap_or_default());
        let targets = [&format!("{on_route}/only"), &on_route, "Gateway/edge/http", "Gateway/edge"];
        let mut fields = Vec::new();
        for choices in DEMANDS {
            if random.usize(..7) == 0 {
                fields.extend(random.choice(choices).copied());
            }
        }
        let demands = !fields.is_empty();
        fields.extend(OTHER_FIELDS.into_iter().filter(|_| random.usize(..3) == 0));
        let (allows_opt_out, opts_out) = (random.bool(), random.usize(..3) == 0);
        let waivers = format!(
            "exemptions: {{optOut: {allows_opt_out}, acmeChallenges: true}}, optOutOfInheritedProtection: {opts_out}"
        );
        fields.push(&waivers);
        let manifest =
            policy("TrafficPolicy", &format!("p{index}"), targets[distance], &fields.join(", "));
        Self { route, distance, demands, allows_opt_out, opts_out, manifest }
    }
}

fn is_protected(route: usize, policies: &[Policy]) -> bool {
    let reaching = || policies.iter().filter(|policy| policy.route.is_none_or(|own| own == route));
    let is_waived = |policy: &Policy| {
        policy.allows_opt_out
            && reaching().any(|other| other.opts_out && other.distance < policy.distance)
    };
    reaching().any(|policy| policy.demands && !is_waived(policy))
}

fn strangers(plain: Request) -> [Request; 7] {
    let with = |name, value| plain.clone().header(name, value);
    let forged = Signer::new().bearer(serde_json::json!({}));
    [
        with("x-api-key", "guess"),
        with("authorization", "Basic YW5uOg=="),
        with("authorization", &forged).header("x-api-key", ""),
        with("x-user", "ann").header("x-forwarded-for", "192.0.2.1"),
        with("origin", "https://friend.test").with_method("OPTIONS"),
        with("origin", "https://foe.test")
            .header("access-control-request-method", "GET")
            .with_method("OPTIONS"),
        plain.clone(),
    ]
}

/// The Secrets and extensions that the policies name. `other` is a login's provider and refuses all else.
fn providers(other: &Backend) -> String {
    let login = format!(
        "issuer: 'http://127.0.0.1:{}', clientID: a, clientSecretRef: {{name: client}}",
        other.port
    );
    let check = "protocol: HTTP, allowAny2xx: true, backendRef: {name: other, port: 80}";
    [
        users(FIRST.0),
        secret("keys", "robot: one"),
        secret("client", "client-secret: two"),
        issuer(&format!("inline: '{}'", Signer::new().jwks())),
        object("GatewayExtension", "sso", &format!("oidc: {{{login}}}")),
        object("GatewayExtension", "refuser", &format!("externalAuth: {{{check}}}")),
        other.service(),
    ]
    .concat()
}

#[tokio::test]
async fn no_stranger_reaches_a_protected_backend() {
    let other = super::login::discovery("http", Signer::new().jwks());
    let other =
        Backend::serving("other", other.fallback(async || http::StatusCode::FORBIDDEN)).await;
    let named =
        |n| route(&format!("r{n}"), "app").replace("- matches", "- name: only\n    matches");
    let base = providers(&other) + &String::from_iter((0..ROUTES).map(named));
    let site = Site::start(&base).await;
    let (mut refused, mut open) = (0, 0);
    for round in 0..ROUNDS {
        let mut random = Rng::with_seed(round);
        let policies = Vec::from_iter((0..ROUTES + 2).map(|n| Policy::generate(&mut random, n)));
        let manifests = String::from_iter(policies.iter().map(|policy| &*policy.manifest));
        // It shares the routes' table, so they are all current once it is there.
        let marker = format!("round-{round}");
        site.change_to(&format!("{base}{manifests}{}", route(&marker, "app")));
        site.get(&format!("/{marker}")).stops_answering(404).await;
        for route in 0..ROUTES {
            let plain = site.get(&format!("/r{route}"));
            let response = plain.send().await.unwrap();
            if !is_protected(route, &policies) {
                assert!(
                    matches!(response.status, 200 | 500),
                    "/r{route}: {response:?}\n{manifests}"
                );
                open += usize::from(response.status == 200);
                continue;
            }
            refused += usize::from(response.status != 500);
            for request in strangers(plain) {
                let seen = request.send().await.unwrap().seen();
                assert!(seen.is_err(), "{seen:?} got through\n{manifests}");
            }
        }
    }
    assert!(refused > 40 && open > 10, "only {refused} routes refused, and {open} were open");
}
