//! The guide's last step: routes take a host over from its Ingress on one Gateway, and give it back.

use std::cell::Cell;

use anyhow::ensure;

use super::*;
use crate::support::{Authority, Backend, Request, eventually};

#[tokio::test]
async fn a_host_moves_to_its_routes_and_back_and_every_request_is_answered_as_before() {
    let (app, authority) = (Backend::start("app").await, Authority::generate());
    let site = |mark: &str| {
        let snippet = format!("more_set_headers \"X-From: {mark}\";");
        let marked = [("configuration-snippet", &*snippet)];
        let closed = [("whitelist-source-range", "192.0.2.0/24")];
        let web = ingress("web", "shop.test", &marked, &[("/", "Prefix", "app")]);
        let admin = ingress("admin", "shop.test", &closed, &[("/admin", "Prefix", "app")]);
        documents(&[made_at(with_tls(web, "shop"), 0), made_at(admin, 0)])
    };
    let given = app.service()
        + &authority.issue("shop.test").secret("shop")
        + &authority.issue("fallback.test").secret("fallback");
    let input = format!("{GATEWAY}{given}{}", site("routes"));
    let routes = migrate(&["--gateway", "default/edge"], &input).stdout;
    let gatewright = serve(&given);
    let secure =
        |path| Request::get(gatewright.address(HTTPS_PORT), path).tls(&authority, "shop.test");
    let comes_from = async |mark: &str| {
        eventually(async || {
            let response = secure("/").send().await?;
            ensure!(response.headers.get("x-from").is_some_and(|it| it == mark), "{response:?}");
            Ok(())
        })
        .await;
    };
    gatewright.write("ingresses.yaml", &site("ingress"));
    comes_from("ingress").await;
    gatewright.get("/").host("shop.test").answers(308).await;

    let is_done = Cell::new(false);
    let moves = async {
        gatewright.write("routes.yaml", &routes);
        gatewright.logs(&["ListenerSet default/shop.test"]).await;
        comes_from("ingress").await;
        gatewright.write("ingresses.yaml", "# None.");
        comes_from("routes").await;
        gatewright.write("ingresses.yaml", &site("again"));
        gatewright.write("routes.yaml", "# None.");
        comes_from("again").await;
        is_done.set(true);
    };
    let load = async {
        while !is_done.get() {
            assert_eq!(secure("/").status().await, 200);
            assert_eq!(secure("/admin").status().await, 403);
            assert_eq!(gatewright.get("/admin").host("shop.test").status().await, 308);
        }
    };
    tokio::join!(moves, load);
}
