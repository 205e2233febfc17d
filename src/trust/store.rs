//! The Secret in which the replicas share their authority.

use std::time::Duration;

use anyhow::{Context, Result};
use k8s_openapi::{ByteString, api::core::v1::Secret};
use kube::api::{Api, PostParams};
use time::OffsetDateTime;
use tracing::info;

use super::{Authority, Certified};

const NAME: &str = "gatewright-ca";
const DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct CaStore {
    secrets: Api<Secret>,
    namespace: String,
    lifetime: Duration,
}

impl CaStore {
    pub fn new(client: kube::Client, namespace: &str, lifetime: Duration) -> Self {
        Self { secrets: Api::namespaced(client, namespace), namespace: namespace.into(), lifetime }
    }

    /// The stored authority. The leader first makes or renews it, if that is due.
    pub async fn read(&self, may_write: impl Fn() -> bool) -> Result<Option<Authority>> {
        let read = tokio::time::timeout(DEADLINE, self.read_or_write(may_write)).await;
        read.context("the API server did not answer").flatten().with_context(|| {
            format!("keeping the xDS authority in Secret {}/{NAME}", self.namespace)
        })
    }

    async fn read_or_write(&self, may_write: impl Fn() -> bool) -> Result<Option<Authority>> {
        let (now, options) = (OffsetDateTime::now_utc(), PostParams::default());
        let Some(secret) = self.secrets.get_opt(NAME).await? else {
            if !may_write() {
                return Ok(None);
            }
            let authority = Authority::generate(self.lifetime, now)?;
            let mut secret =
                Secret { type_: Some("kubernetes.io/tls".into()), ..Secret::default() };
            secret.metadata.name = Some(NAME.to_owned());
            self.secrets.create(&options, &holding(secret, &authority)).await?;
            info!("made the xDS authority");
            return Ok(Some(authority));
        };
        let stored = Authority::load(Certified::from_secret(&secret), self.lifetime)
            .context("it is not usable; delete it to have a new one made")?;
        if now < stored.renew_at || !may_write() {
            return Ok(Some(stored));
        }
        let renewed = stored.renewed(now)?;
        self.secrets.replace(NAME, &options, &holding(secret, &renewed)).await?;
        info!("renewed the xDS authority");
        Ok(Some(renewed))
    }
}

fn holding(secret: Secret, authority: &Authority) -> Secret {
    let Certified { certificate, key } = authority.own().clone();
    let data = [("tls.crt", certificate), ("tls.key", key)];
    let data = data.map(|(name, pem)| (name.to_owned(), ByteString(pem.into_bytes())));
    Secret { data: Some(data.into()), ..secret }
}
