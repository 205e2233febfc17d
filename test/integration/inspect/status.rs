use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::*;
use crate::support::{PROGRAM, eventually};

#[test]
fn each_route_is_under_its_listeners_with_problems_first() {
    let manifests = site(
        &[
            gateway(&["{name: raw, protocol: TCP, port: 5432}"]),
            route("zero", "empty"),
            route("astray", "app").replace("name: edge", "name: edge, port: 1"),
            object(
                "TCPRoute",
                "db",
                "parentRefs: [{name: edge}], rules: [{backendRefs: [{name: app, port: 80}]}]",
            ),
        ]
        .concat(),
    );
    let expected = "\
GatewayClass gatewright
  Gateway default/edge
    listener http
      HTTPRoute default/zero
        backend default/empty/80: 0 ready
          ! it has no ready endpoint
      HTTPRoute default/shop
        backend default/app/80: 1 ready
    HTTPRoute default/astray
      ! Accepted=False (NoMatchingParent): spec.parentRefs[0]: Gateway default/edge has no such listener; correct sectionName or port
    listener raw
      TCPRoute default/db
        backend default/app/80/tcp: 1 ready
";
    assert_eq!(text(&["status"], &manifests), expected);
}

#[test]
fn wait_exits_with_1_only_if_a_problem_outlasts_it() {
    let broken = site(&route("zero", "empty"));
    assert_eq!(answer(&["status"], &broken).0, 0);
    assert_eq!(answer(&["status", "--wait", "300ms"], &broken).0, 1);
    assert_eq!(answer(&["status", "--wait", "0s"], "").0, 1);
    assert_eq!(answer(&["status", "--wait", "1h"], &site("")).0, 0);
}

#[tokio::test]
async fn watch_prints_each_change_and_ends_with_its_reader() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, manifests: String| {
        std::fs::write(folder.path().join(name), manifests).unwrap()
    };
    write("site.yaml", site(""));
    let mut command = Command::new(PROGRAM);
    command.args(["status", "--watch", "-f"]).arg(folder.path()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.ends_with("HTTPRoute default/shop")));
    write("blog.yaml", route("blog", "app"));
    assert!(lines.any(|line| line.ends_with("HTTPRoute default/blog")));
    drop(lines);
    write("news.yaml", route("news", "app"));
    eventually(async || anyhow::Context::context(child.try_wait()?, "it still runs")).await;
    assert!(child.wait().unwrap().success());
}
