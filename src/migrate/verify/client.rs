//! Sends a request to one proxy, on a connection of its own, and reads the answer's head.

use std::collections::{BTreeMap, BTreeSet};
use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use http::response::Parts;
use hyper_util::rt::TokioIo;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Interval, MissedTickBehavior, timeout};
use tokio::{net::TcpStream, sync::Mutex};
use tokio_rustls::TlsConnector;

use super::Options;
use super::address::{Address, Scheme};
use super::answer::{self, Answer, Failure};
use super::requests::Request;

pub struct Client<'a> {
    options: &'a Options,
    pub sockets: BTreeMap<Scheme, SocketAddr>,
    tls: TlsConnector,
    pace: Mutex<Interval>,
}

impl<'a> Client<'a> {
    /// Fails unless the address takes a connection for each of `schemes`, which it must have.
    pub async fn reach(
        address: &Address,
        schemes: &BTreeSet<Scheme>,
        options: &'a Options,
    ) -> Result<Self> {
        let mut sockets = BTreeMap::new();
        for (scheme, (host, port)) in address.0.iter().filter(|it| schemes.contains(it.0)) {
            let connect = async {
                let stream = timeout(options.timeout, TcpStream::connect((&**host, *port))).await;
                anyhow::Ok(stream.context("no answer in time")??.peer_addr()?)
            };
            let step = || format!("connecting to port {port} of {host}, for {scheme}");
            sockets.insert(*scheme, connect.await.with_context(step)?);
        }
        let mut tls = ClientConfig::builder_with_provider(crate::crypto::provider())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AnyCertificate))
            .with_no_client_auth();
        // A resumed session would show the certificate of an earlier one.
        tls.resumption = rustls::client::Resumption::disabled();
        let mut pace = tokio::time::interval(Duration::from_secs(1) / options.rate);
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Ok(Self { options, sockets, tls: Arc::new(tls).into(), pace: pace.into() })
    }

    pub async fn ask(&self, request: &Request) -> Result<Answer, Failure> {
        self.pace.lock().await.tick().await;
        match timeout(self.options.timeout, self.send(request)).await {
            Ok(answer) => answer.map_err(|error| Failure::Broken(format!("{error:#}"))),
            Err(_) => Err(Failure::TimedOut),
        }
    }

    async fn send(&self, request: &Request) -> Result<Answer> {
        let stream = TcpStream::connect(self.sockets[&request.scheme]).await?;
        let (head, certificate) = match request.scheme {
            Scheme::Http => (exchange(stream, request).await?, None),
            Scheme::Https => {
                let name = ServerName::try_from(request.host.clone())?;
                let stream = self.tls.connect(name.clone(), stream).await;
                let stream = stream.context("the TLS handshake failed")?;
                let leaf = stream.get_ref().1.peer_certificates().and_then(<[_]>::first);
                let certificate = leaf.map(|leaf| answer::describe_certificate(leaf, &name));
                (exchange(stream, request).await?, certificate)
            }
        };
        let ports = Vec::from_iter(self.sockets.values().map(SocketAddr::port));
        let mut answer = answer::read(request, &head, &self.options.headers, &ports);
        answer.extend(certificate.map(|it| (answer::CERTIFICATE.to_owned(), it)));
        Ok(answer)
    }
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    request: &Request,
) -> Result<Parts> {
    let mut message = http::Request::builder()
        .method(request.method)
        .uri(&request.path)
        .header("host", &request.host)
        .header("user-agent", "gatewright-verify")
        .header("accept", "*/*");
    for (name, value) in &request.headers {
        message = message.header(name, value);
    }
    let message = message.body(String::new())?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    // The body may be a download or a stream. Dropping it and the sender ends the connection.
    let head = async move { anyhow::Ok(sender.send_request(message).await?.into_parts().0) };
    tokio::join!(head, connection).0
}

/// Certificates are compared and not trusted: the requests carry no credential, and ingress-nginx
/// serves many hosts with one that it signed itself.
#[derive(Debug)]
struct AnyCertificate;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        crate::crypto::provider().signature_verification_algorithms.supported_schemes()
    }
}
