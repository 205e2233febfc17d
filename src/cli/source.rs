//! Where the inspecting commands read from: files, or a live cluster.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kube::config::{KubeConfigOptions, Kubeconfig};

use crate::api::remote::Reach;
use crate::api::{Key, ObjectId, Snapshot};
use crate::gatewayapi::Translator;
use crate::inspect::World;
use crate::provider::file::{self, Origin, Problem};
use crate::provider::{kubernetes, remote};

#[derive(clap::Args)]
pub struct Source {
    /// Read these files or folders instead of a cluster; - is standard input
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The kubeconfig file; the default is KUBECONFIG, then ~/.kube/config
    #[arg(long, value_name = "PATH")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long)]
    context: Option<String>,
    /// Report on this namespace; the default is the context's, or for files all of them
    #[arg(short, long, conflicts_with = "all_namespaces")]
    namespace: Option<String>,
    /// Report on every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// How to print the answer
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Format::Text)]
    pub output: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Default)]
pub struct Input {
    pub snapshot: Snapshot,
    pub origins: BTreeMap<ObjectId, Origin>,
    pub warnings: Vec<Problem>,
    /// Only a cluster has these.
    pub observed: Option<imbl::OrdMap<ObjectId, std::sync::Arc<crate::message::Observed>>>,
    namespace: Option<String>,
}

impl Source {
    pub async fn read(&self) -> Result<Input> {
        if self.paths.is_empty() { self.read_cluster().await } else { self.read_files(&self.paths) }
    }

    pub fn read_files(&self, paths: &[PathBuf]) -> Result<Input> {
        let file::Manifests { snapshot, origins, warnings } = file::load(paths)?;
        Ok(Input { snapshot, origins, warnings, observed: None, namespace: self.namespace.clone() })
    }

    /// Reads every namespace whichever is reported on, as references cross them.
    pub async fn read_cluster(&self) -> Result<Input> {
        let options = KubeConfigOptions { context: self.context.clone(), ..Default::default() };
        let config = match (&self.kubeconfig, &self.context) {
            (Some(path), _) => {
                kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?
            }
            (None, Some(_)) => kube::Config::from_kubeconfig(&options).await?,
            (None, None) => kube::Config::infer()
                .await
                .context("no cluster is configured; give files with -f")?,
        };
        let namespace = self.namespace.clone().or(Some(config.default_namespace.clone()));
        let reading = kubernetes::read_snapshot(kubernetes::client_for(config)?, &[]).await?;
        Ok(Input {
            snapshot: reading.snapshot,
            observed: Some(reading.observed),
            namespace: namespace.filter(|_| !self.all_namespaces),
            ..Input::default()
        })
    }
}

impl Input {
    pub fn shows(&self, key: &Key) -> bool {
        key.namespace.is_empty()
            || self.namespace.as_ref().is_none_or(|shown| **shown == *key.namespace)
    }

    /// With no lookup, so a route that needs one stays pending.
    pub fn translate(&self) -> World {
        let translation = Translator::new(self.reach()).translate(&self.snapshot);
        World { snapshot: self.snapshot.clone(), translation }
    }

    /// With DNS names and identity providers looked up from here, as the controller would.
    pub async fn resolve(&self) -> World {
        let (mut translator, mut answers) =
            (Translator::new(self.reach()), crate::api::remote::Answers::new());
        loop {
            let translation = translator.translate(&self.snapshot);
            let open: Vec<_> =
                translation.queries.keys().filter(|query| !answers.contains_key(*query)).collect();
            if open.is_empty() {
                return World { snapshot: self.snapshot.clone(), translation };
            }
            let found = futures::future::join_all(
                open.iter().map(|query| remote::answer(query, self.reach())),
            )
            .await;
            for (query, answer) in open.into_iter().zip(found) {
                answers.insert(query.clone(), answer.map_err(|error| format!("{error:#}").into()));
            }
            translator.set_answers(&answers);
        }
    }

    /// A cluster's tenants must not make this machine call its own addresses.
    fn reach(&self) -> Reach {
        let is_local = self.observed.is_none();
        Reach { backends: true, local_providers: is_local, local_backends: is_local }
    }
}
