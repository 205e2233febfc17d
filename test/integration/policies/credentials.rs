use super::{Site, policy, route_with, secret};
use crate::support::{Request, eventually, route};

/// `ann:password` and `ann:changed`, as `htpasswd -s` and a client write them.
pub const FIRST: (&str, &str) = ("ann:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=", "Basic YW5uOnBhc3N3b3Jk");
const SECOND: (&str, &str) = ("ann:{SHA}N8bFe+30MF70EknBeUdgtcuPrRc=", "Basic YW5uOmNoYW5nZWQ=");
pub const BASIC: &str = "basicAuth: {secretRef: {name: users}, userHeader: x-user}";
pub const API_KEY: &str = "apiKey: {secretRef: {name: keys}, clientHeader: x-client}";

pub fn users(line: &str) -> String {
    secret("users", &format!(".htpasswd: '{line}'"))
}

fn as_ann(request: Request) -> Request {
    request.header("authorization", FIRST.1)
}

#[tokio::test]
async fn basic_auth_allows_denies_rotates_and_closes_when_broken() {
    let site = Site::start(&(route_with("app", BASIC) + &users(FIRST.0))).await;
    let mut connection = site.get("/open").hold().await;
    assert!(site.get("/app").answers(401).await.headers.contains_key("www-authenticate"));
    assert_eq!(site.get("/app").header("authorization", SECOND.1).status().await, 401);
    let forged = as_ann(site.get("/app")).header("x-user", "root").header("x_user", "root");
    let seen = forged.reaches("app").await.headers;
    assert_eq!((&*seen["x-user"], seen.get("x_user")), ("ann", None));

    site.change_to(&(route_with("app", BASIC) + &users(SECOND.0)));
    site.get("/app").header("authorization", SECOND.1).reaches("app").await;
    assert_eq!(as_ann(site.get("/app")).status().await, 401);
    connection.expect_open().await;

    site.change_to(&(route_with("app", BASIC) + &users("ann:$2y$05$abcdefghijklmnopqrstuv")));
    site.get("/app").answers(500).await;
    site.logs(&["TrafficPolicy default/app", "bcrypt", "htpasswd -B"]).await;
    assert!(!site.log().contains("abcdefghijklmnopqrstuv"));
    assert_eq!(site.get("/open").status().await, 200);
}

#[tokio::test]
async fn an_api_key_allows_denies_rotates_and_closes_when_its_secret_goes() {
    let with_key =
        |key| route_with("app", API_KEY) + &secret("keys", &format!("robot: \"{key}\\n\""));
    let site = Site::start(&with_key("one")).await;
    assert_eq!(site.get("/app").status().await, 401);
    assert_eq!(site.get("/app").header("x-api-key", "two").status().await, 401);
    let seen =
        site.get("/app").header("x-api-key", "one").header("x-client", "root").reaches("app").await;
    assert_eq!((&*seen.headers["x-client"], seen.headers.get("x-api-key")), ("robot", None));

    let mut connection = site.get("/open").hold().await;
    site.change_to(&with_key("two"));
    site.get("/app").header("x-api-key", "two").reaches("app").await;
    assert_eq!(site.get("/app").header("x-api-key", "one").status().await, 401);
    connection.expect_open().await;
    site.change_to(&route_with("app", API_KEY));
    site.get("/app").header("x-api-key", "two").answers(500).await;
}

#[tokio::test]
async fn a_policy_chooses_the_secrets_key_and_the_keys_header() {
    let manifests = [
        route_with("file", "basicAuth: {secretRef: {name: users}, key: staff}"),
        route_with("header", "apiKey: {secretRef: {name: keys}, header: x-token}"),
        secret("users", &format!("staff: '{}', auth: '{}'", FIRST.0, SECOND.0)),
        secret("keys", "robot: one"),
    ];
    let site = Site::start(&manifests.concat()).await;
    for (path, header, value, expected) in [
        ("/file", "authorization", FIRST.1, 200),
        ("/file", "authorization", SECOND.1, 401),
        ("/header", "x-token", "one", 200),
        ("/header", "x-api-key", "one", 401),
    ] {
        assert_eq!(site.get(path).header(header, value).status().await, expected, "{value}");
    }
}

#[tokio::test]
async fn a_request_passes_all_methods_or_any_one_as_the_policy_says() {
    let manifests = [
        route_with("all", &format!("{BASIC}, {API_KEY}")),
        route_with("any", &format!("{BASIC}, {API_KEY}, authenticationMode: Any")),
        users(FIRST.0),
        secret("keys", "robot: one"),
    ];
    let site = Site::start(&manifests.concat()).await;
    for (path, one_is_enough) in [("/all", false), ("/any", true)] {
        let (key, password) = (site.get(path).header("x-api-key", "one"), as_ann(site.get(path)));
        let with_one = if one_is_enough { 200 } else { 401 };
        assert_eq!([key.status().await, password.status().await], [with_one; 2], "{path}");
        assert_eq!(as_ann(key).status().await, 200);
        assert_eq!(site.get(path).status().await, 401);
        assert_eq!(site.get(path).header("x-api-key", "wrong").status().await, 401);
    }
    let by_key = site.get("/any").header("x-api-key", "one").header("x-user", "root");
    assert_eq!(by_key.reaches("app").await.headers.get("x-user"), None);
}

#[tokio::test]
async fn a_routes_policy_adds_to_the_gateways_and_removes_it_only_where_allowed() {
    let challenge = "/.well-known/acme-challenge/token";
    let manifests = |exemptions: &str| {
        [
            policy(
                "TrafficPolicy",
                "wide",
                "Gateway/edge",
                &format!("{BASIC}, exemptions: {{{exemptions}}}"),
            ),
            route_with("more", API_KEY),
            route_with("less", "optOutOfInheritedProtection: true"),
            route("acme", "app")
                .replace("value: /acme", &format!("type: Exact, value: {challenge}")),
            users(FIRST.0),
            secret("keys", "robot: one"),
        ]
        .concat()
    };
    let site = Site::start(&manifests("")).await;
    for path in ["/open", "/less", challenge] {
        assert_eq!(site.get(path).status().await, 401, "{path}");
    }
    let key = site.get("/more").header("x-api-key", "one");
    assert_eq!([key.status().await, as_ann(site.get("/more")).status().await], [401; 2]);
    assert_eq!(as_ann(key).status().await, 200);

    site.change_to(&manifests("optOut: true, acmeChallenges: true"));
    let seen = site.get("/less").header("x-user", "root").reaches("app").await;
    assert_eq!(seen.headers.get("x-user"), None);
    assert_eq!([site.get(challenge).status().await, site.get("/open").status().await], [200, 401]);
}

#[tokio::test]
async fn a_route_is_never_open_while_its_policy_is_edited_or_its_proxy_restarts() {
    let secrets = users(FIRST.0) + &secret("keys", "robot: one");
    let site = Site::start(&(route_with("app", BASIC) + &secrets)).await;
    let refused_until = async |status| {
        eventually(async || {
            let response = site.get("/app").send().await?;
            assert!(response.seen().is_err(), "an anonymous request got through");
            anyhow::ensure!(response.status == status);
            Ok(())
        })
        .await;
    };
    let edits = [
        ("basicAuth: 7", 500),
        (API_KEY, 401),
        ("jwt: {extensionRefs: [{name: absent}]}", 500),
        ("authorization: {}", 403),
        (
            "authorization: {rules: [{action: Deny, clientCIDRs: [nonsense]}], defaultAction: Allow}",
            500,
        ),
        (BASIC, 401),
    ];
    for (spec, status) in edits {
        site.change_to(&(route_with("app", spec) + &secrets));
        refused_until(status).await;
    }
    rustix::process::kill_process(site.envoys()[0], rustix::process::Signal::KILL).unwrap();
    eventually(async || {
        refused_until(401).await;
        anyhow::ensure!(site.envoys().len() == 2);
        Ok(())
    })
    .await;
    refused_until(401).await;
}

#[tokio::test]
async fn a_secret_may_have_a_key_for_each_user() {
    let with = |bob: &str| {
        route_with("app", "basicAuth: {secretRef: {name: users}, format: KeyPerUser}")
            + &secret("users", &format!("ann: \"{}\\n\", bob: '{bob}'", &FIRST.0["ann:".len()..]))
    };
    let site = Site::start(&with("$apr1$salt$Xxd1irWT9ycqoYxGFn4cb.")).await;
    let status = async |value| site.get("/app").header("authorization", value).status().await;
    // The last is bob's.
    for (value, expected) in [(FIRST.1, 200), (SECOND.1, 401), ("Basic Ym9iOnBhc3N3b3Jk", 200)] {
        assert_eq!(status(value).await, expected, "{value}");
    }
    site.change_to(&with("in-the-clear"));
    as_ann(site.get("/app")).answers(500).await;
    site.logs(&["TrafficPolicy default/app", "not hashed", "for bob"]).await;
    assert!(!site.log().contains("in-the-clear"));
}

#[tokio::test]
async fn an_exempt_network_needs_no_credential_but_gains_nothing_else() {
    let exempting = |network: &str| format!("exemptions: {{clientCIDRs: ['{network}']}}");
    let (near, far) = (exempting("127.0.0.0/8"), exempting("192.0.2.0/24"));
    let either = format!("{BASIC}, {API_KEY}, authenticationMode: Any");
    let only_get = "authorization: {rules: [{action: Allow, methods: [GET]}]}";
    let manifests = [
        route_with("near", &format!("{BASIC}, {near}, {only_get}")),
        route_with("far", &format!("{BASIC}, {far}")),
        route_with("near-any", &format!("{either}, {near}")),
        route_with("far-any", &format!("{either}, {far}")),
        route_with("stacked", &format!("{BASIC}, {near}")),
        policy("TrafficPolicy", "z-second", "HTTPRoute/stacked", &format!("{API_KEY}, {far}")),
        route_with("needless", &format!("{only_get}, {near}")),
        users(FIRST.0),
        secret("keys", "robot: one"),
    ];
    let site = Site::start(&manifests.concat()).await;
    let forged = |path| {
        let request =
            site.get(path).header("x-user", "root").header("x-forwarded-for", "192.0.2.1");
        request.header("x-gatewright-method", "allowed")
    };
    for path in ["/near", "/near-any"] {
        let seen = forged(path).reaches("app").await.headers;
        assert_eq!([seen.get("x-user"), seen.get("x-gatewright-method")], [None; 2]);
    }
    assert_eq!(site.get("/near").post("").status().await, 403);
    for path in ["/far", "/far-any"] {
        assert_eq!([forged(path).status().await, as_ann(forged(path)).status().await], [401, 200]);
    }
    assert_eq!(forged("/stacked").status().await, 401);
    assert_eq!(forged("/stacked").header("x-api-key", "one").status().await, 200);
    assert_eq!(site.get("/needless").status().await, 500);
}
