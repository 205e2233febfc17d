//! One GET, of a URL that a tenant chose. It follows no redirect, and connects only to an
//! address that it has checked. Errors never quote the response, which the tenant could not
//! otherwise read.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use http_body_util::{BodyExt, Empty, Limited};
use hyper_util::rt::TokioIo;
use rustls::pki_types::{CertificateDer, ServerName, pem::PemObject};
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use super::turns::Turn;
use crate::api::remote::is_local;

const MAX_BODY_BYTES: usize = 256 << 10;

/// The system's resolver blocks and cannot be cancelled. So it keeps the turn until it returns,
/// and has a thread of its own, not one from the pool that every stage shares.
pub async fn addresses(name: &str, turn: &Turn) -> Result<Vec<IpAddr>> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let (host, turn) = (name.to_owned(), turn.clone());
    std::thread::Builder::new().name("resolver".to_owned()).spawn(move || {
        let _ = sender.send((host, 0).to_socket_addrs());
        drop(turn);
    })?;
    let found = receiver.await?.with_context(|| format!("resolving {name}"))?;
    let mut addresses: Vec<_> = found.map(|address| address.ip().to_canonical()).collect();
    addresses.sort();
    addresses.dedup();
    Ok(addresses)
}

pub async fn get(
    url: &str,
    ca_bundle: Option<&str>,
    allow_local: bool,
    turn: &Turn,
) -> Result<Bytes> {
    let url: http::Uri = url.parse()?;
    let host = url.host().context("the URL has no host")?.trim_matches(['[', ']']);
    let is_tls = url.scheme() == Some(&http::uri::Scheme::HTTPS);
    let port = url.port_u16().unwrap_or(if is_tls { 443 } else { 80 });
    let allowed =
        addresses(host, turn).await?.into_iter().filter(|ip| allow_local || !is_local(*ip));
    let allowed: Vec<_> = allowed.map(|ip| SocketAddr::new(ip, port)).collect();
    ensure!(
        !allowed.is_empty(),
        "{host} is a loopback, link-local or cloud metadata address, which the operator has not allowed"
    );
    let socket =
        TcpStream::connect(&allowed[..]).await.with_context(|| format!("connecting to {host}"))?;
    if !is_tls {
        return exchange(socket, &url).await;
    }
    let connector = tokio_rustls::TlsConnector::from(tls_config(ca_bundle)?);
    exchange(connector.connect(ServerName::try_from(host.to_owned())?, socket).await?, &url).await
}

fn tls_config(ca_bundle: Option<&str>) -> Result<Arc<ClientConfig>> {
    static SYSTEM: LazyLock<Vec<CertificateDer>> =
        LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    let mut roots = RootCertStore::empty();
    match ca_bundle {
        Some(pem) => roots
            .add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten()),
        None => roots.add_parsable_certificates(SYSTEM.iter().cloned()),
    };
    let builder = ClientConfig::builder_with_provider(crate::crypto::provider());
    Ok(builder
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth()
        .into())
}

async fn exchange(
    socket: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    url: &http::Uri,
) -> Result<Bytes> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
    let request = http::Request::get(url.path_and_query().map_or("/", |path| path.as_str()))
        .header("host", url.authority().map_or("", |authority| authority.as_str()))
        .header("accept", "application/json")
        .header("user-agent", "gatewright")
        .body(Empty::<Bytes>::new())?;
    let read = async move {
        let response = sender.send_request(request).await?;
        ensure!(response.status() == 200, "the answer has status {}", response.status());
        let body = Limited::new(response.into_body(), MAX_BODY_BYTES).collect().await;
        body.map(|body| body.to_bytes())
            .map_err(|_| anyhow!("the answer broke off, or is over {} KiB", MAX_BODY_BYTES >> 10))
    };
    // The connection ends once the sender and the body have been dropped.
    tokio::join!(read, connection).0
}

#[cfg(test)]
mod tests {
    use axum::{response::Redirect, routing::get as on_get};

    use super::*;

    async fn get(url: &str, ca_bundle: Option<&str>, allow_local: bool) -> Result<Bytes> {
        let turn = Arc::new(tokio::sync::Semaphore::new(1)).acquire_owned().await?;
        super::get(url, ca_bundle, allow_local, &Arc::new(turn)).await
    }

    async fn server() -> u16 {
        let routes = axum::Router::new()
            .route("/small", on_get(async || "{}"))
            .route("/large", on_get(async || "x".repeat(MAX_BODY_BYTES + 1)))
            .route("/moved", on_get(async || Redirect::temporary("/small")));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(axum::serve(listener, routes).into_future());
        port
    }

    #[tokio::test]
    async fn loopback_is_refused_by_name_and_by_number_unless_allowed() {
        let port = server().await;
        for host in ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"] {
            let url = format!("http://{host}:{port}/small");
            let error = get(&url, None, false).await.unwrap_err().to_string();
            assert!(error.contains("has not allowed"), "{host}: {error}");
            assert_eq!(get(&url, None, true).await.unwrap(), "{}");
        }
    }

    #[tokio::test]
    async fn a_redirect_and_an_oversized_body_are_failures() {
        let port = server().await;
        for (path, expected) in [("moved", "status 307"), ("large", "over 256 KiB")] {
            let error =
                get(&format!("http://127.0.0.1:{port}/{path}"), None, true).await.unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}
