//! What `check` and `translate` say of a protecting policy whose target is not there.

use serde_json::json;

use super::*;

const DENY: &str = "authorization: {defaultAction: Deny}";

/// The message of the only finding, which must be the controller's error.
#[track_caller]
fn error(policy: &str) -> String {
    let (code, findings) = answer(&["check"], &site(policy));
    assert_eq!((code, findings.as_array().unwrap().len()), (1, 1), "{findings}");
    assert_eq!(findings[0]["refusedBy"], "controller", "{findings}");
    findings[0]["message"].as_str().unwrap().to_owned()
}

/// The policy, with a second target that is its first with another name.
fn and(policy: &str, from: &str, to: &str) -> String {
    let first = policy.split(['[', ']']).nth(1).unwrap();
    policy.replace(first, &format!("{first}, {}", first.replace(from, to)))
}

#[test]
fn a_missing_target_is_an_error_even_beside_one_that_exists() {
    let trust = "validation: {hostname: a.test, wellKnownCACertificates: System}";
    let hops = "clientIP: {trustedHops: 1}";
    for (policy, said) in [
        (
            policy("TrafficPolicy", "p", "HTTPRoute/shopp", DENY),
            "spec.targetRefs[0]: HTTPRoute default/shopp does not exist",
        ),
        (
            and(&policy("TrafficPolicy", "p", "HTTPRoute/shop", DENY), "shop", "admin"),
            "spec.targetRefs[1]: HTTPRoute default/admin does not exist",
        ),
        (policy("TrafficPolicy", "p", "Gateway/edge/https", DENY), "has no section \"https\""),
        (policy("TrafficPolicy", "p", "HTTPRoute/shop/admin", DENY), "whole route is protected"),
        (policy("ListenerPolicy", "p", "Gateway/inner", hops), "Gateway default/inner does not"),
        (
            and(&policy("BackendTLSPolicy", "p", "Service/app", trust), "app", "database"),
            "spec.targetRefs[1]: Service default/database does not exist",
        ),
    ] {
        let message = error(&policy);
        assert!(message.contains("(TargetNotFound)") && message.contains(said), "{message}");
    }
}

#[test]
fn an_optional_target_or_listener_may_be_absent() {
    for target in ["HTTPRoute/admin", "Gateway/edge/later"] {
        let policy =
            policy("TrafficPolicy", "p", target, DENY).replace("}],", ", optional: true}],");
        assert_eq!(answer(&["check"], &site(&policy)), (0, json!([])));
        let status = execute(&["translate", "--to", "status", "-f", "-"], site(&policy)).stdout;
        assert!(status.contains("AwaitingTarget"), "{status}");
    }
}

#[test]
fn another_controllers_gateway_is_not_missing() {
    let manifests = [
        object("GatewayClass", "other", "controllerName: example.test/other"),
        object(
            "Gateway",
            "theirs",
            "gatewayClassName: other, listeners: [{name: a, protocol: HTTP, port: 80}]",
        ),
        and(&policy("TrafficPolicy", "p", "Gateway/edge", DENY), "edge", "theirs"),
    ];
    assert_eq!(answer(&["check"], &site(&manifests.concat())), (0, json!([])));
}
