//! A server that answers with what it saw. It speaks HTTP/1 and HTTP/2, and echoes after an upgrade.

use std::{collections::BTreeMap, convert::Infallible};

use http::header::{CONNECTION, UPGRADE};
use http::{Request, Response, StatusCode, Version};
use hyper::{body::Incoming, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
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
        Self::listen(name, None).await
    }

    pub async fn start_tls(name: &str, certificate: &Certificate) -> Self {
        Self::listen(name, Some(certificate.server_config().into())).await
    }

    /// One that answers as `router` does.
    pub async fn serving(name: &str, router: axum::Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let service = hyper_util::service::TowerToHyperService::new(router.clone());
                let server = auto::Builder::new(TokioExecutor::new());
                connections.spawn(async move {
                    server.serve_connection(TokioIo::new(stream), service).await
                });
            }
        });
        Self { name: name.to_owned(), port, task }
    }

    async fn listen(name: &str, tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let seen = Seen { backend: name.to_owned(), ..Seen::default() };
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, seen) = (tls.clone(), seen.clone());
                connections.spawn(async move {
                    let Some(tls) = tls else { return serve(stream, seen).await };
                    let Ok(stream) = tls.accept(stream).await else { return };
                    let server_name = stream.get_ref().1.server_name().map(str::to_owned);
                    serve(stream, Seen { server_name, ..seen }).await;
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
        let (port, app_protocol) = (self.port, app_protocol.unwrap_or("null"));
        format!(
            "
---
apiVersion: v1
kind: Service
metadata: {{name: {name}}}
spec:
  ports: [{{name: main, port: 80, appProtocol: {app_protocol}}}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {{name: {name}, labels: {{kubernetes.io/service-name: {name}}}}}
addressType: IPv4
ports: [{{name: main, port: {port}}}]
endpoints: [{{addresses: [127.0.0.1]}}]
"
        )
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, seen: Seen) {
    let service = service_fn(|request| {
        std::future::ready(Ok::<_, Infallible>(answer(request, seen.clone())))
    });
    let server = auto::Builder::new(TokioExecutor::new());
    let _ = server.serve_connection_with_upgrades(TokioIo::new(stream), service).await;
}

fn answer(request: Request<Incoming>, mut seen: Seen) -> Response<String> {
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
