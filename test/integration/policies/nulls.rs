use super::{Site, object, policy, route_with};

#[tokio::test]
async fn a_protecting_field_that_is_null_closes_its_targets_and_is_named() {
    let allow = "authorization: {rules: [{action: Allow, methods: [GET], clientCIDRs: null}]}";
    let manifests = [
        route_with("password", "basicAuth: null"),
        route_with("network", allow),
        route_with("token", "jwt: {extensionRefs: [{name: issuer}]}"),
        object(
            "GatewayExtension",
            "issuer",
            "jwt: {issuer: 'https://issuer.test', audiences: null, jwks: {inline: '{}'}}",
        ),
        route_with("harmless", "timeouts: null"),
    ];
    let site = Site::start(&manifests.concat()).await;
    for (path, field) in [
        ("/password", "spec.basicAuth"),
        ("/network", "spec.authorization.rules[0].clientCIDRs"),
        ("/token", "spec.jwt.audiences"),
    ] {
        assert_eq!(site.get(path).status().await, 500, "{path}");
        site.logs(&[&format!("{field}: is null")]).await;
    }
    assert_eq!(site.get("/harmless").status().await, 200);
}

#[tokio::test]
async fn a_null_client_ip_does_not_make_the_balancer_the_client() {
    let allow = "authorization: {rules: [{action: Allow, clientCIDRs: [127.0.0.0/8]}]}";
    let listener = policy("ListenerPolicy", "ip", "Gateway/edge", "clientIP: null");
    let site = Site::start(&(route_with("app", allow) + &listener)).await;
    assert_eq!(site.get("/app").header("x-forwarded-for", "192.0.2.1").status().await, 500);
    site.logs(&["spec.clientIP: is null"]).await;
}
