//! TLS towards clients and backends. Keys and CAs travel by SDS, so rotating one drains nothing.

use core::data_source::Specifier;

use envoy_types::pb::google::protobuf::UInt32Value;
use extensions::transport_sockets::tls::v3 as tls;
use tls::certificate_validation_context::TrustChainVerification;
use tls::common_tls_context::{CombinedCertificateValidationContext, ValidationContextType};
use tls::subject_alt_name_matcher::SanType;

use super::proto::{self, core, extensions, pack_any};
use crate::ir::{self, Name};
use crate::xds::Options;

/// Envoy's defaults and the larger curves, which TLS 1.2 also needs for a key on one of them.
const BACKEND_CURVES: [&str; 4] = ["X25519", "P-256", "P-384", "P-521"];
/// Envoy's defaults, with P-521 and Ed25519.
const BACKEND_SIGNATURES: [&str; 11] = [
    "ecdsa_secp256r1_sha256",
    "rsa_pss_rsae_sha256",
    "rsa_pkcs1_sha256",
    "ecdsa_secp384r1_sha384",
    "rsa_pss_rsae_sha384",
    "rsa_pkcs1_sha384",
    "ecdsa_secp521r1_sha512",
    "rsa_pss_rsae_sha512",
    "rsa_pkcs1_sha512",
    "ed25519",
    "rsa_pkcs1_sha1",
];

pub fn downstream(ir: &ir::Termination, default_alpn: &[&str]) -> tls::DownstreamTlsContext {
    let validation = ir.client_validation.as_ref().map(|validation| {
        let is_optional =
            ir.options.client_certificates == Some(ir::ClientCertificateMode::Optional);
        let verification = match validation.required || is_optional {
            true => TrustChainVerification::VerifyTrustChain,
            false => TrustChainVerification::AcceptUntrusted,
        };
        let checks = tls::CertificateValidationContext {
            trust_chain_verification: verification.into(),
            ..Default::default()
        };
        against_bundle(&validation.ca_bundle, checks)
    });
    let mut context = context(&ir.certificates, validation, default_alpn);
    let options = &ir.options;
    if let Some(alpn) = &options.alpn {
        context.alpn_protocols = alpn.iter().map(ToString::to_string).collect();
    }
    let parameters = context.tls_params.get_or_insert_default();
    if let Some(min) = options.tls_min_version {
        parameters.tls_minimum_protocol_version = version(min);
    }
    if let Some(max) = options.tls_max_version {
        parameters.tls_maximum_protocol_version = version(max);
    }
    parameters.cipher_suites = options.ciphers.iter().flatten().map(ToString::to_string).collect();
    tls::DownstreamTlsContext {
        common_tls_context: Some(context),
        require_client_certificate: (ir.client_validation.as_ref())
            .and_then(|validation| proto::boolean(validation.required)),
        ..Default::default()
    }
}

/// Envoy checks no certificate on a resumed session, which would then match no rule on one.
pub fn for_https(ir: &ir::Termination) -> tls::DownstreamTlsContext {
    use tls::downstream_tls_context::SessionTicketKeysType::DisableStatelessSessionResumption;
    let mut context = downstream(ir, &["h2", "http/1.1"]);
    if ir.client_validation.is_some() {
        context.session_ticket_keys_type = Some(DisableStatelessSessionResumption(true));
        context.disable_stateful_session_resumption = true;
    }
    context
}

pub fn quic(ir: &ir::Termination) -> core::TransportSocket {
    let context = tls::DownstreamTlsContext {
        common_tls_context: Some(context(&ir.certificates, None, &["h3"])),
        ..Default::default()
    };
    transport_socket(extensions::transport_sockets::quic::v3::QuicDownstreamTransport {
        downstream_tls_context: Some(context),
        // Early data can be replayed.
        enable_early_data: proto::boolean(false),
        ..Default::default()
    })
}

fn version(version: ir::TlsVersion) -> i32 {
    match version {
        ir::TlsVersion::V1_2 => tls::tls_parameters::TlsProtocol::TlSv12.into(),
        ir::TlsVersion::V1_3 => tls::tls_parameters::TlsProtocol::TlSv13.into(),
    }
}

pub fn upstream(ir: &ir::BackendTls, alpn: &[&str], options: &Options) -> core::TransportSocket {
    let mut checks = tls::CertificateValidationContext {
        match_typed_subject_alt_names: ir.subject_alt_names.iter().map(subject_alt_name).collect(),
        ..Default::default()
    };
    let validation = match &ir.trust {
        ir::Trust::CaBundle(bundle) => Some(against_bundle(bundle, checks)),
        ir::Trust::System => {
            checks.trusted_ca =
                proto::data_source(Specifier::Filename(options.system_roots.into()));
            Some(ValidationContextType::ValidationContext(checks))
        }
        ir::Trust::Anyone => None,
    };
    let mut context = context(ir.client_certificate.as_slice(), validation, alpn);
    let parameters = context.tls_params.get_or_insert_default();
    parameters.ecdh_curves = BACKEND_CURVES.map(String::from).into();
    parameters.signature_algorithms = BACKEND_SIGNATURES.map(String::from).into();
    transport_socket(tls::UpstreamTlsContext {
        common_tls_context: Some(context),
        sni: ir.server_name.as_deref().unwrap_or_default().to_owned(),
        ..Default::default()
    })
}

/// For each of a listener's secrets, a backend's socket that does nothing but ask for it.
pub fn asking_for_secrets(ir: &ir::Termination) -> impl Iterator<Item = core::TransportSocket> {
    let pairs = ir.certificates.chunks(1).map(|pair| context(pair, None, &[]));
    let ca_bundle = (ir.client_validation.iter())
        .map(|it| context(&[], Some(against_bundle(&it.ca_bundle, Default::default())), &[]));
    pairs.chain(ca_bundle).map(|context| {
        transport_socket(tls::UpstreamTlsContext {
            common_tls_context: Some(context),
            ..Default::default()
        })
    })
}

fn subject_alt_name(name: &ir::SubjectAltName) -> tls::SubjectAltNameMatcher {
    let (kind, text): (_, &str) = match name {
        ir::SubjectAltName::Dns(name) => (SanType::Dns, name),
        ir::SubjectAltName::Uri(uri) => (SanType::Uri, uri),
        ir::SubjectAltName::Ip(address) => (SanType::IpAddress, &address.to_string()),
    };
    tls::SubjectAltNameMatcher {
        san_type: kind.into(),
        matcher: Some(proto::exact(text)),
        ..Default::default()
    }
}

fn context(
    certificates: &[Name],
    validation: Option<ValidationContextType>,
    alpn: &[&str],
) -> tls::CommonTlsContext {
    tls::CommonTlsContext {
        // As a client, Envoy would otherwise stop at TLS 1.2.
        tls_params: Some(tls::TlsParameters {
            tls_minimum_protocol_version: version(ir::TlsVersion::V1_2),
            tls_maximum_protocol_version: version(ir::TlsVersion::V1_3),
            ..Default::default()
        }),
        tls_certificate_sds_secret_configs: certificates.iter().map(by_sds).collect(),
        validation_context_type: validation,
        alpn_protocols: alpn.iter().map(ToString::to_string).collect(),
        ..Default::default()
    }
}

fn against_bundle(
    bundle: &Name,
    checks: tls::CertificateValidationContext,
) -> ValidationContextType {
    ValidationContextType::CombinedValidationContext(CombinedCertificateValidationContext {
        default_validation_context: Some(checks),
        validation_context_sds_secret_config: Some(by_sds(bundle)),
        ..Default::default()
    })
}

pub fn by_sds(name: &Name) -> tls::SdsSecretConfig {
    tls::SdsSecretConfig { name: name.to_string(), sds_config: proto::ads() }
}

/// Envoy finds the socket's implementation by the type of its config.
pub fn transport_socket<M: prost::Message + prost::Name>(config: M) -> core::TransportSocket {
    let config = core::transport_socket::ConfigType::TypedConfig(pack_any(config));
    core::TransportSocket { name: M::NAME.to_owned(), config_type: Some(config) }
}

pub fn secret(name: &str, secret: &ir::Secret) -> tls::Secret {
    let content = match secret {
        ir::Secret::KeyPair(pair) => tls::secret::Type::TlsCertificate(tls::TlsCertificate {
            certificate_chain: proto::inline(pair.chain_pem()),
            private_key: proto::data_source(Specifier::InlineBytes(
                pair.key_pem().expose().to_vec(),
            )),
            ..Default::default()
        }),
        ir::Secret::CaBundle(bundle) => {
            tls::secret::Type::ValidationContext(tls::CertificateValidationContext {
                trusted_ca: proto::inline(bundle.pem()),
                crl: bundle.revoked_pem().and_then(proto::inline),
                // Envoy counts the trusted CA too.
                max_verify_depth: bundle.max_depth.map(|depth| UInt32Value { value: depth + 1 }),
                ..Default::default()
            })
        }
        ir::Secret::Generic(bytes) => tls::secret::Type::GenericSecret(tls::GenericSecret {
            secret: proto::data_source(Specifier::InlineBytes(bytes.expose().to_vec())),
            ..Default::default()
        }),
    };
    tls::Secret { name: name.to_owned(), r#type: Some(content) }
}
