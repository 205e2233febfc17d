//! A server that answers with what it saw. It speaks HTTP/1 and HTTP/2, and echoes after an upgrade.

use std::collections::BTreeMap;

use axum::{Router, body::Body};
use http::header::{CONNECTION, UPGRADE};
use http::{Request, Response, StatusCode, Version};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::{server::conn::auto, service::TowerToHyperService};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

use super::Certificate;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Seen {
    pub backend: String,
    pub method: String,
    pub host: String,
    /// With the query.
    pub path: String,
    pub http2: bool,
    pub server_name: Option<String>,
    /// The values of a repeated header are joined by commas.
    pub headers: BTreeMap<String, String>,
}

/// Dropping it closes its port and its connections.
pub struct Backend {
    name: String,
    pub port: u16,
    task: JoinHandle<()>,
}

impl Backend {
    pub async fn start(name: &str) -> Self {
        Self::listen(name, None, None).await
    }

    pub async fn start_tls(name: &str, certificate: &Certificate) -> Self {
        Self::listen(name, Some(certificate), None).await
    }

    /// One that answers as `router` does.
    pub async fn serving(name: &str, router: Router) -> Self {
        Self::listen(name, None, Some(router)).await
    }

    pub async fn serving_tls(name: &str, certificate: &Certificate, router: Router) -> Self {
        Self::listen(name, Some(certificate), Some(router)).await
    }

    async fn listen(name: &str, certificate: Option<&Certificate>, router: Option<Router>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let tls = certificate.map(|certificate| TlsAcceptor::from(certificate.server_config()));
        let seen = Seen { backend: name.to_owned(), ..Seen::default() };
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, seen, router) = (tls.clone(), seen.clone(), router.clone());
                connections.spawn(async move {
                    let Some(tls) = tls else { return serve(stream, seen, router).await };
                    let Ok(stream) = tls.accept(stream).await else { return };
                    let server_name = stream.get_ref().1.server_name().map(str::to_owned);
                    serve(stream, Seen { server_name, ..seen }, router).await;
                });
            }
        });
        Self { name: name.to_owned(), port, task }
    }

    /// A Service with this backend's name whose port 80 leads here, and its EndpointSlice.
    pub fn service(&self) -> String {
        self.service_as(&self.name, None)
    }

    pub fn service_as(&self, name: &str, app_protocol: Option<&str>) -> String {
        service(name, app_protocol, &[self.port])
    }
}

/// A Service whose port 80 leads to these ports of 127.0.0.1, and an EndpointSlice for each.
pub fn service(name: &str, app_protocol: Option<&str>, ports: &[u16]) -> String {
    let app_protocol = app_protocol.unwrap_or("null");
    let service = format!(
        "
---
apiVersion: v1
kind: Service
metadata: {{name: {name}}}
spec:
  ports: [{{name: main, port: 80, appProtocol: {app_protocol}}}]
"
    );
    let slice = |(index, port)| {
        let suffix = if index == 0 { String::new() } else { format!("-{index}") };
        format!(
            "---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {{name: {name}{suffix}, labels: {{kubernetes.io/service-name: {name}}}}}
addressType: IPv4
ports: [{{name: main, port: {port}}}]
endpoints: [{{addresses: [127.0.0.1]}}]
"
        )
    };
    service + &String::from_iter(ports.iter().enumerate().map(slice))
}

impl Drop for Backend {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    seen: Seen,
    router: Option<Router>,
) {
    let echo = async move |request| answer(request, seen);
    let service = TowerToHyperService::new(router.unwrap_or_else(|| Router::new().fallback(echo)));
    let server = auto::Builder::new(TokioExecutor::new());
    let _ = server.serve_connection_with_upgrades(TokioIo::new(stream), service).await;
}

fn answer(request: Request<Body>, mut seen: Seen) -> Response<String> {
    if let Some(protocol) = request.headers().get(UPGRADE).cloned() {
        tokio::spawn(async {
            let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
            let (mut from, mut to) = tokio::io::split(TokioIo::new(upgraded));
            let _ = tokio::io::copy(&mut from, &mut to).await;
        });
        let response = Response::builder().status(StatusCode::SWITCHING_PROTOCOLS);
        let response = response.header(CONNECTION, "upgrade").header(UPGRADE, protocol);
        return response.body(String::new()).unwrap();
    }
    for name in request.headers().keys() {
        let values = request.headers().get_all(name).iter();
        let values = Vec::from_iter(values.map(|value| String::from_utf8_lossy(value.as_bytes())));
        seen.headers.insert(name.to_string(), values.join(","));
    }
    let authority = request.uri().authority().map(ToString::to_string);
    seen.host = authority.or_else(|| seen.headers.get("host").cloned()).unwrap_or_default();
    seen.method = request.method().to_string();
    seen.path = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
    seen.http2 = request.version() == Version::HTTP_2;
    Response::new(serde_json::to_string(&seen).unwrap())
}
