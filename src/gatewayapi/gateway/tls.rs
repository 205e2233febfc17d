//! The certificates that a Gateway presents, and those that it asks of clients.

use super::mode::{ClientValidation, Termination};
use crate::api::gateway::{self, FrontendValidation, Gateway, PortTls, ValidationMode};
use crate::api::{Kind, ObjectId};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::{Field, SPEC};
use crate::gatewayapi::resolve::secret::{self, SecretId};
use crate::ir::Port;

/// How a listener ends TLS, with whichever of its certificates are usable.
pub fn terminate(
    cx: &Cx,
    owner: &ObjectId,
    at: &Field,
    listener: &gateway::Listener,
    unresolved: &mut Vec<Fault>,
) -> Option<Termination> {
    const REASON: &str = "InvalidCertificateRef";
    let references = listener.tls.as_ref().map_or(&[][..], |tls| &tls.certificate_refs);
    let mut certificates = Vec::new();
    if references.is_empty() {
        unresolved.push(at.key("tls.certificateRefs").fault(REASON, "is empty; name a TLS Secret"));
    }
    for (at, reference) in at.each("tls.certificateRefs", references) {
        match secret::key_pair(cx, owner, &at, reference, REASON) {
            Ok(source) if certificates.contains(&source) => {}
            Ok(source) => certificates.push(source),
            Err(fault) => unresolved.push(fault),
        }
    }
    let of_listener_set = owner.kind != Kind::Gateway;
    (!certificates.is_empty()).then_some(Termination {
        certificates,
        client_validation: None,
        of_listener_set,
    })
}

/// What a listener asks of clients: its own `frontendValidation`, or else the Gateway's `shared`.
/// It may not have both, or a ListenerSet could replace the Gateway's CAs with its own.
pub fn own_validation(
    cx: &Cx,
    owner: &ObjectId,
    at: &Field,
    listener: &gateway::Listener,
    shared: Option<ClientValidation>,
    unresolved: &mut Vec<Fault>,
) -> Result<Option<ClientValidation>, Fault> {
    let own = listener.tls.as_ref().and_then(|tls| tls.frontend_validation.as_ref());
    let Some(own) = own else { return Ok(shared) };
    let at = at.key("tls.frontendValidation");
    if shared.is_some() {
        return Err(at.unsupported("the Gateway's spec.tls.frontend covers this port; remove one"));
    }
    let ca_certificate_refs = own.ca_certificate_refs.clone();
    let spec = FrontendValidation { ca_certificate_refs, mode: ValidationMode::AllowValidOnly };
    let checked = Checked::new(cx, owner, &at, &spec);
    unresolved.extend(checked.unresolved);
    checked.validation.map(Some)
}

/// The certificate that the Gateway presents to backends.
pub fn client_certificate(
    cx: &Cx,
    id: &ObjectId,
    spec: &Gateway,
) -> Result<Option<SecretId>, Fault> {
    let at = SPEC.key("tls.backend.clientCertificateRef");
    let reference = spec.tls.backend.as_ref().and_then(|tls| tls.client_certificate_ref.as_ref());
    reference.map(|to| secret::key_pair(cx, id, &at, to, "InvalidClientCertificateRef")).transpose()
}

/// A Gateway's `tls.frontend`, which covers its ListenerSets too.
#[derive(Default)]
pub struct Frontend {
    /// The default comes last, with no port.
    ports: Vec<(Option<i32>, Option<Checked>)>,
}

struct Checked {
    validation: Result<ClientValidation, Fault>,
    unresolved: Option<Fault>,
    insecure: bool,
}

impl Frontend {
    pub fn check(cx: &Cx, id: &ObjectId, gateway: &Gateway) -> Self {
        let Some(frontend) = &gateway.tls.frontend else { return Self::default() };
        let check = |at: Field, tls: &PortTls| {
            tls.validation.as_ref().map(|spec| Checked::new(cx, id, &at.key("validation"), spec))
        };
        let per_port = SPEC.each("tls.frontend.perPort", &frontend.per_port);
        let per_port = per_port.map(|(at, one)| (Some(one.port), check(at.key("tls"), &one.tls)));
        let default = (None, check(SPEC.key("tls.frontend.default"), &frontend.default));
        Self { ports: per_port.chain([default]).collect() }
    }

    /// What HTTPS listeners on a port ask of clients, or why they cannot be accepted.
    pub fn validation(
        &self,
        port: Port,
        unresolved: &mut Vec<Fault>,
    ) -> Result<Option<ClientValidation>, Fault> {
        let port = i32::from(port.get());
        let entry = self.ports.iter().find(|(own, _)| own.is_none_or(|own| own == port));
        let Some((_, Some(checked))) = entry else { return Ok(None) };
        unresolved.extend(checked.unresolved.clone());
        checked.validation.clone().map(Some)
    }

    pub fn is_insecure(&self) -> bool {
        self.ports.iter().flat_map(|(_, checked)| checked).any(|checked| checked.insecure)
    }
}

impl Checked {
    fn new(cx: &Cx, id: &ObjectId, at: &Field, spec: &FrontendValidation) -> Self {
        let (bundle, unresolved) =
            secret::ca_bundle(cx, id, at, &spec.ca_certificate_refs, "InvalidCACertificateKind");
        let insecure = spec.mode == ValidationMode::AllowInsecureFallback;
        let validation = match (&spec.mode, bundle) {
            (ValidationMode::Unknown(mode), _) => {
                Err(at.key("mode").refuse(mode, "must be AllowValidOnly or AllowInsecureFallback"))
            }
            (_, Some(ca_bundle)) => Ok(ClientValidation { ca_bundle, required: !insecure }),
            (_, None) => Err(secret::no_valid_ca(at)),
        };
        Self { validation, unresolved, insecure }
    }
}
