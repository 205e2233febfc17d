//! What all Ingresses share: their Gateway, and the operator's ConfigMap.

use std::sync::Arc;

use crate::api::core::ConfigMap;
use crate::api::gateway::{Gateway, Protocol};
use crate::api::ingress_options::ports;
use crate::api::{Object, ObjectId};
use crate::gatewayapi::engine::{Cx, tables};
use crate::gatewayapi::report::field::SPEC;
use crate::gatewayapi::report::ingress::Finding;
use crate::gatewayapi::resolve::namespaces::AllowedNamespaces;
use crate::ingress::{Purpose, Settings};

tables! {
    /// What Ingresses are converted with, and why they all close if they must.
    pub ConversionSettings: () => (Settings, Option<Finding>);
    /// The namespaces that each HTTP or HTTPS listener of the Gateway for Ingresses lets in.
    pub IngressNamespaces: () => Vec<AllowedNamespaces>;
}

pub fn read(cx: &Cx, id: &ObjectId, object: &Arc<Object>) {
    let Some(options) = cx.ingress().filter(|options| options.gateway == id.key) else { return };
    let Ok(Gateway { listeners, .. }) = object.spec() else { return };
    let for_http =
        listeners.iter().filter(|it| matches!(it.protocol, Protocol::Http | Protocol::Https));
    let allowed = for_http.filter_map(|listener| {
        let namespaces = &listener.allowed_routes.namespaces;
        AllowedNamespaces::parse(SPEC, namespaces, AllowedNamespaces::Same).ok()
    });
    cx.emit::<IngressNamespaces>((), allowed.collect());

    let config = options.config_map_id().map(|id| {
        let found = cx.object(&id).and_then(|object| object.spec::<ConfigMap>().ok());
        found.map(|config| config.data.clone()).ok_or_else(|| {
            let message = format!(
                "{id} cannot be read, and its settings may protect this Ingress, so it answers \
                 500; create it, or remove --ingress-config-map"
            );
            Finding::error("ConfigMapNotFound", "spec", message)
        })
    });
    let fault = config.clone().and_then(Result::err);
    let (http_port, https_port) = ports(listeners);
    let settings = Settings {
        purpose: Purpose::Serve,
        gateway: id.key.clone(),
        listeners: listeners.clone(),
        http_port,
        https_port,
        default_backend: options.default_backend.clone(),
        backends_enabled: cx.reach().backends,
        config: config.and_then(Result::ok).unwrap_or_default(),
    };
    cx.emit::<ConversionSettings>((), (settings, fault));
}
