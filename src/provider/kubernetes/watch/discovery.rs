//! Whether the cluster serves a resource.
//!
//! A 404 alone does not show that it does not: a load balancer with no API server behind it
//! answers 404 too. Only discovery documents that leave the resource out do.

use std::{collections::HashMap, time::Duration};

use serde::{Deserialize, de::DeserializeOwned};
use tokio::{sync::Mutex, time::Instant};

use super::{Error, Reader, Watched};

/// How long an answer is shared, so that many absent kinds and namespaces cost few requests.
const SHARED_FOR: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Discovery(Mutex<HashMap<&'static str, Group>>);

struct Group {
    read_at: Instant,
    /// Versions and plurals.
    resources: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct GroupList {
    groups: Vec<GroupEntry>,
}

#[derive(Deserialize)]
struct GroupEntry {
    name: String,
    versions: Vec<VersionEntry>,
}

#[derive(Deserialize)]
struct VersionEntry {
    version: String,
}

#[derive(Deserialize)]
struct ResourceList {
    resources: Vec<ResourceEntry>,
}

#[derive(Deserialize)]
struct ResourceEntry {
    name: String,
}

impl Reader {
    pub(super) async fn serves(&self, source: &Watched) -> Result<bool, Error> {
        let mut groups = tokio::time::timeout(self.timeout, self.discovery.0.lock()).await?;
        if groups.get(source.group).is_none_or(|group| group.read_at.elapsed() >= SHARED_FOR) {
            groups.insert(source.group, self.discover(source.group).await?);
        }
        Ok(groups[source.group].resources.iter().any(|(version, plural)| {
            plural == source.plural && source.versions.contains(&version.as_str())
        }))
    }

    async fn discover(&self, name: &str) -> Result<Group, Error> {
        let GroupList { groups } = self.document("/apis").await?;
        let mut resources = Vec::new();
        for entry in groups.into_iter().filter(|g| g.name == name).flat_map(|g| g.versions) {
            let version = entry.version;
            let list: ResourceList = self.document(&format!("/apis/{name}/{version}")).await?;
            resources.extend(list.resources.into_iter().map(|r| (version.clone(), r.name)));
        }
        Ok(Group { read_at: Instant::now(), resources })
    }

    async fn document<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        let request = http::Request::get(path).body(Vec::new());
        let request = request.map_err(kube::core::request::Error::BuildRequest)?;
        Ok(serde_json::from_slice(&self.bytes(request).await?)?)
    }
}
