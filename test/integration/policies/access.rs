use super::{Site, policy, route_with};
use crate::support::eventually;

#[tokio::test]
async fn the_first_rule_that_matches_decides() {
    let rules = "authorization: {rules: [
        {action: Deny, clientCIDRs: [192.0.2.13]},
        {action: Allow, clientCIDRs: [192.0.2.0/24, '2001:db8::/32'], methods: [GET]},
        {action: Allow, headers: [{name: x-role, values: [admin, owner]}]}]}";
    let hops = policy("ListenerPolicy", "hops", "Gateway/edge", "clientIP: {trustedHops: 1}");
    let site = Site::start(&(route_with("app", rules) + &hops)).await;
    for (client, method, role, expected) in [
        ("192.0.2.1", "GET", "", 200),
        ("2001:db8::1", "GET", "", 200),
        ("192.0.2.1", "DELETE", "", 403),
        ("192.0.2.13", "GET", "admin", 403),
        ("198.51.100.1", "GET", "guest", 403),
        ("198.51.100.1", "DELETE", "owner", 200),
    ] {
        let request = site.get("/app").header("x-forwarded-for", client).header("x-role", role);
        assert_eq!(
            request.with_method(method).status().await,
            expected,
            "{client} {method} {role}"
        );
    }
}

#[tokio::test]
async fn a_client_cannot_claim_an_address_that_nothing_trusted_vouches_for() {
    let rules = "authorization: {rules: [{action: Allow, clientCIDRs: [192.0.2.0/24]}]}";
    let trusting = |cidr| {
        let spec = format!("clientIP: {{trustedCIDRs: [{cidr}]}}");
        route_with("app", rules) + &policy("ListenerPolicy", "ip", "Gateway/edge", &spec)
    };
    let site = Site::start(&route_with("app", rules)).await;
    let claim = site.get("/app").header("x-forwarded-for", "192.0.2.1");
    assert_eq!(claim.status().await, 403);
    site.change_to(&trusting("127.0.0.0/8"));
    claim.answers(200).await;
    site.change_to(&trusting("198.51.100.0/24"));
    claim.answers(403).await;
    site.change_to(&trusting("nonsense").replace("192.0.2.0/24", "nonsense"));
    claim.answers(500).await;
}

#[tokio::test]
async fn no_header_of_envoys_or_ours_reaches_a_backend() {
    for client_ip in ["", "clientIP: {trustedHops: 1}", "clientIP: {trustedCIDRs: [127.0.0.0/8]}"] {
        let site = Site::start(&policy("ListenerPolicy", "ip", "Gateway/edge", client_ip)).await;
        let seen = site.get("/open").header("x-forwarded-for", "192.0.2.1").reaches("app").await;
        assert_eq!(
            Vec::from_iter(seen.headers.keys()),
            ["host", "x-forwarded-for", "x-forwarded-proto", "x-request-id"],
            "{client_ip}"
        );
    }
}

#[tokio::test]
async fn only_a_trusted_proxy_can_say_that_a_request_came_over_https() {
    let others =
        String::from_iter((0..254).map(|n| format!("'2001:db8:{n:x}::/{}', ", 48 + n % 81)));
    let trusting = |cidr| {
        let spec = format!("clientIP: {{trustedCIDRs: [{others}192.0.2.1, {cidr}]}}");
        policy("ListenerPolicy", "ip", "Gateway/edge", &spec)
    };
    let site = Site::start(&trusting("126.0.0.0/8")).await;
    let claim = (site.get("/open").header("x-forwarded-proto", "https"))
        .header("x-forwarded-for", "192.0.2.1")
        .header("x-gatewright-peer", "trusted");
    let seen = claim.reaches("app").await.headers;
    assert_eq!((&*seen["x-forwarded-proto"], seen.get("x-gatewright-peer")), ("http", None));

    site.change_to(&trusting("127.0.0.0/8"));
    eventually(async || {
        anyhow::ensure!(claim.send().await?.seen()?.headers["x-forwarded-proto"] == "https");
        Ok(())
    })
    .await;
    assert_eq!(site.get("/open").reaches("app").await.headers["x-forwarded-proto"], "http");
}

#[tokio::test]
async fn a_write_from_another_origin_is_refused() {
    let site =
        Site::start(&route_with("app", "csrf: {additionalOrigins: ['https://friend.test']}")).await;
    for (origin, expected) in
        [("http://example.test", 200), ("https://friend.test", 200), ("https://foe.test", 403)]
    {
        assert_eq!(site.get("/app").header("origin", origin).post("").status().await, expected);
    }
    assert_eq!(site.get("/app").header("origin", "https://foe.test").status().await, 200);
    site.change_to(&route_with("app", "csrf: {additionalOrigins: [friend.test]}"));
    site.get("/app").answers(500).await;
}
