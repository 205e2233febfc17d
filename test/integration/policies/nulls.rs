use super::{Site, object, route_with};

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
