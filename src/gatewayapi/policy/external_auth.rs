//! The ExternalAuth filter, of a route or of a listener.

use crate::api::filter::{AuthProtocol, ExternalAuth};
use crate::gatewayapi::policy::clusters::Resolver;
use crate::gatewayapi::policy::extension::copied_header;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{Field, normal_path};
use crate::gatewayapi::resolve::backend::Traffic;
use crate::ir::{self, HeaderName};

/// `None` if the service that it names is unusable.
pub fn compile(
    resolver: &mut Resolver,
    at: &Field,
    spec: &ExternalAuth,
) -> Result<Option<ir::ExternalAuth>, Fault> {
    let names = |field, names: &[String]| at.parse_each(field, names, HeaderName::new);
    let other_protocol = "does not go with this protocol";
    let (traffic, protocol, request_headers) = match &spec.protocol {
        AuthProtocol::Grpc => {
            at.forbid(&[("http", spec.http.is_some())], other_protocol)?;
            let grpc = spec.grpc.clone().unwrap_or_default();
            let sent = names("grpc.allowedHeaders", &grpc.allowed_headers)?;
            (Traffic::Grpc, ir::AuthProtocol::Grpc, sent)
        }
        AuthProtocol::Http => {
            at.forbid(&[("grpc", spec.grpc.is_some())], other_protocol)?;
            let http = spec.http.clone().unwrap_or_default();
            // The request's own path follows, and starts with a slash.
            let path = http.path.as_deref().unwrap_or_default().trim_end_matches('/');
            let prefix = (!path.is_empty()).then(|| at.key("http.path").parse(path, normal_path));
            let copied = &http.allowed_response_headers;
            let protocol = ir::AuthProtocol::Http {
                path_prefix: prefix.transpose()?,
                path: None,
                method: None,
                host: None,
                all_headers: false,
                set_headers: Vec::new(),
                any_2xx: false,
                describes_request: false,
                response_headers: at.parse_each(
                    "http.allowedResponseHeaders",
                    copied,
                    copied_header,
                )?,
            };
            let sent = names("http.allowedHeaders", &http.allowed_headers)?;
            (Traffic::AuthCheck, protocol, sent)
        }
        AuthProtocol::Unknown(other) => {
            return Err(at.key("protocol").refuse(other, "must be HTTP or GRPC"));
        }
    };
    let max_size = spec.forward_body.as_ref().map_or(0, |body| body.max_size);
    let max_body_bytes = at.key("forwardBody.maxSize").number(max_size, 0..=64 << 20)?;
    let to = &spec.backend_ref;
    let backend = resolver.cluster(&at.key("backendRef"), to.into(), to.port, traffic);
    let cluster = backend.map(|backend| backend.cluster);
    Ok(cluster.map(|cluster| ir::ExternalAuth {
        cluster,
        protocol,
        request_headers,
        max_body_bytes,
        timeout: None,
        sign_in_url: None,
        signs_in_with_path: false,
    }))
}
