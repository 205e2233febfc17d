//! A throwaway certificate authority.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore, ServerConfig, SupportedProtocolVersion};
use serde_json::json;

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn generate() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Test authority");
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn intermediate(&self) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Test intermediate");
        Self(CertifiedIssuer::signed_by(params, KeyPair::generate().unwrap(), &self.0).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// A revocation list in PEM.
    pub fn revoke(&self, certificate: &Certificate) -> String {
        let (_, parsed) = x509_parser::parse_x509_certificate(certificate.der()).unwrap();
        let list = rcgen::CertificateRevocationListParams {
            this_update: rcgen::date_time_ymd(2020, 1, 1),
            next_update: rcgen::date_time_ymd(2999, 1, 1),
            crl_number: 1u64.into(),
            issuing_distribution_point: None,
            revoked_certs: vec![rcgen::RevokedCertParams {
                serial_number: rcgen::SerialNumber::from_slice(parsed.raw_serial()),
                revocation_time: rcgen::date_time_ymd(2020, 1, 1),
                reason_code: None,
                invalidity_date: None,
            }],
            key_identifier_method: rcgen::KeyIdMethod::Sha256,
        };
        list.signed_by(&self.0).unwrap().pem().unwrap()
    }

    /// A certificate that a client shows together with this authority's own.
    pub fn issue_with_chain(&self, hostname: &str) -> Certificate {
        Certificate { issuer: Some(self.0.der().clone()), ..self.issue(hostname) }
    }

    pub fn issue(&self, hostname: &str) -> Certificate {
        self.issue_for(&[hostname.to_owned()])
    }

    pub fn issue_for(&self, hostnames: &[String]) -> Certificate {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new(hostnames).unwrap();
        Certificate { certificate: params.signed_by(&key, &self.0).unwrap(), key, issuer: None }
    }

    /// For the subject `CN=name,O=Example`. Each of `names` is a URI if it has a colon.
    pub fn issue_to(&self, name: &str, names: &[&str]) -> Certificate {
        let (key, mut params) = (KeyPair::generate().unwrap(), CertificateParams::default());
        params.distinguished_name = rcgen::DistinguishedName::new();
        params.distinguished_name.push(DnType::OrganizationName, "Example");
        params.distinguished_name.push(DnType::CommonName, name);
        params.subject_alt_names.extend(names.iter().map(|&name| match name.contains(':') {
            true => rcgen::SanType::URI(name.try_into().unwrap()),
            false => rcgen::SanType::DnsName(name.try_into().unwrap()),
        }));
        Certificate { certificate: params.signed_by(&key, &self.0).unwrap(), key, issuer: None }
    }

    /// A ConfigMap with this authority as `ca.crt`.
    pub fn config_map(&self, name: &str) -> String {
        document("ConfigMap", name, "data", json!({ "ca.crt": self.0.pem() }))
    }

    pub fn client_config(&self) -> ClientConfig {
        self.client_config_for(rustls::DEFAULT_VERSIONS)
    }

    pub fn client_config_for(
        &self,
        versions: &[&'static SupportedProtocolVersion],
    ) -> ClientConfig {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).unwrap();
        let builder =
            ClientConfig::builder_with_provider(provider()).with_protocol_versions(versions);
        builder.unwrap().with_root_certificates(roots).with_no_client_auth()
    }
}

pub struct Certificate {
    certificate: rcgen::Certificate,
    key: KeyPair,
    issuer: Option<CertificateDer<'static>>,
}

impl Certificate {
    pub fn der(&self) -> &CertificateDer<'static> {
        self.certificate.der()
    }

    pub fn pem(&self) -> String {
        self.certificate.pem()
    }

    pub fn key_pem(&self) -> String {
        self.key.serialize_pem()
    }

    pub fn secret(&self, name: &str) -> String {
        let data = json!({ "tls.crt": self.certificate.pem(), "tls.key": self.key_pem() });
        document("Secret", name, "stringData", data) + "type: kubernetes.io/tls\n"
    }

    pub fn as_client(&self) -> Arc<SingleCertAndKey> {
        let key = PrivateKeyDer::Pkcs8(self.key.serialize_der().into());
        let chain = [self.der().clone()].into_iter().chain(self.issuer.clone()).collect();
        Arc::new(CertifiedKey::from_der(chain, key, &provider()).unwrap().into())
    }

    pub(super) fn server_config(&self) -> Arc<ServerConfig> {
        let key = PrivateKeyDer::Pkcs8(self.key.serialize_der().into());
        let builder = ServerConfig::builder_with_provider(provider());
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let mut config = builder.with_single_cert(vec![self.der().clone()], key).unwrap();
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        Arc::new(config)
    }
}

#[expect(deprecated, reason = "tests need no post-quantum key exchange")]
fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn document(kind: &str, name: &str, field: &str, data: serde_json::Value) -> String {
    format!("\n---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}}}\n{field}: {data}\n")
}
