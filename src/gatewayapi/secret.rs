//! Key pairs and CA bundles. Whoever uses one holds only its [`Source`], so a rotation changes
//! nothing but the secret itself.

use std::sync::Arc;

use super::engine::{Cx, tables};
use super::fault::{Fault, Field};
use super::output;
use super::reference::{Reference, not_found, resource_name};
use crate::api::core::{ConfigMap, Secret};
use crate::api::{Key, Kind, Object, ObjectId, reference::SecretRef};
use crate::ir;

tables! {
    KeyPairs: Key => Arc<ir::Secret>;
    /// Apart from [`KeyPairs`], because a rotation does not change it.
    KeyPairChecks: Key => Result<(), String>;
    /// What each Gateway's config uses.
    pub Wanted: (Key, Source) => ();
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    KeyPair(Key),
    /// Sorted, and never empty.
    CaBundle(Vec<ObjectId>),
}

impl Source {
    pub fn name(&self) -> ir::Name {
        match self {
            Self::KeyPair(key) => resource_name(key).into(),
            Self::CaBundle(ids) => {
                let name = |id: &ObjectId| format!("{}/{}", id.kind, resource_name(&id.key));
                ids.iter().map(name).collect::<Vec<_>>().join("+").into()
            }
        }
    }

    pub fn part(&self) -> ir::PartId {
        ir::Part::Secret(&self.name()).id()
    }

    /// Puts the secret in a Gateway's config, and gives its name there.
    pub fn want(&self, cx: &Cx, gateway: &Key) -> ir::Name {
        cx.emit::<Wanted>((gateway.clone(), self.clone()), ());
        self.name()
    }
}

pub fn read_key_pair(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let pair = object.spec::<Secret>().map_err(str::to_owned).and_then(|secret| {
        let field = |name: &str| secret.data.get(name).ok_or(format!("it has no {name}; add it"));
        ir::KeyPair::new(field("tls.crt")?.expose(), field("tls.key")?.expose())
    });
    let check = pair.map(|pair| {
        cx.emit::<KeyPairs>(id.key.clone(), Arc::new(ir::Secret::KeyPair(pair)));
    });
    cx.emit::<KeyPairChecks>(id.key.clone(), check);
}

pub fn refuse_key_pair(cx: &Cx, id: &ObjectId, _: &Arc<Object>) {
    cx.emit::<KeyPairChecks>(id.key.clone(), Err(Fault::internal().message));
}

pub fn key_pair(
    cx: &Cx,
    from: &ObjectId,
    at: &Field,
    reference: &SecretRef,
    reason: &'static str,
) -> Result<Source, Fault> {
    let id = Reference::from(reference).permitted(cx, from, at, &[Kind::Secret], reason)?;
    match cx.get::<KeyPairChecks>(&id.key) {
        Some(Ok(())) => Ok(Source::KeyPair(id.key)),
        Some(Err(problem)) => Err(at.fault(reason, format_args!("{id} is unusable: {problem}"))),
        None => Err(at.fault(reason, not_found(&id))),
    }
}

/// The bundle of whichever `caCertificateRefs` are usable, and what is wrong with the rest.
pub fn ca_bundle<'a, R>(
    cx: &Cx,
    from: &ObjectId,
    at: &Field,
    references: &'a [R],
    wrong_kind: &'static str,
) -> (Option<Source>, Option<Fault>)
where
    Reference<'a>: From<&'a R>,
{
    const REASON: &str = "InvalidCACertificateRef";
    let (mut ids, mut faults) = (Vec::new(), Vec::new());
    if references.is_empty() {
        faults.push(at.key("caCertificateRefs").fault(REASON, "is empty; name a ConfigMap"));
    }
    for (at, reference) in at.each("caCertificateRefs", references) {
        let kinds = [Kind::ConfigMap, Kind::Secret];
        let id = Reference::from(reference).permitted(cx, from, &at, &kinds, wrong_kind);
        let usable = id.and_then(|id| {
            let pem = ca_pem(cx, &id).map_err(|problem| at.fault(REASON, problem))?;
            let unusable = |problem| at.fault(REASON, format_args!("ca.crt of {id} {problem}"));
            ir::CaBundle::new([pem]).map_err(unusable)?;
            Ok(id)
        });
        match usable {
            Ok(id) => ids.push(id),
            Err(fault) => faults.push(fault),
        }
    }
    ids.sort();
    ids.dedup();
    ((!ids.is_empty()).then_some(Source::CaBundle(ids)), Fault::join(&faults))
}

pub fn no_valid_ca(at: &Field) -> Fault {
    at.key("caCertificateRefs")
        .fault("NoValidCACertificate", "none is usable; ResolvedRefs says why")
}

fn ca_pem<'a>(cx: &Cx<'a>, id: &ObjectId) -> Result<&'a [u8], String> {
    let object = cx.object(id).ok_or_else(|| not_found(id))?;
    let pem = match id.kind {
        Kind::Secret => object.spec().map(|s: &Secret| s.data.get("ca.crt").map(|v| v.expose())),
        _ => object.spec().map(|map: &ConfigMap| map.data.get("ca.crt").map(|v| v.as_bytes())),
    };
    pem.map_err(|defect| format!("{id} is unusable: {defect}"))?
        .ok_or_else(|| format!("{id} has no ca.crt; add the CA's certificate under that key"))
}

pub fn deliver(cx: &Cx, (gateway, source): &(Key, Source)) {
    let secret = match source {
        Source::KeyPair(key) => cx.get::<KeyPairs>(key).cloned(),
        Source::CaBundle(ids) => ir::CaBundle::new(ids.iter().flat_map(|id| ca_pem(cx, id)))
            .ok()
            .map(|bundle| Arc::new(ir::Secret::CaBundle(bundle))),
    };
    match secret {
        Some(secret) => cx.emit::<output::Secrets>((gateway.clone(), source.name()), secret),
        None => output::hold_gateway(cx, gateway),
    }
}
