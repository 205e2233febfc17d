//! Where the inspecting commands read from: files, or a live cluster.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kube::config::{KubeConfigOptions, Kubeconfig};

use super::{replicas, report::Format};
use crate::api::ingress_options::{IngressOptions, IngressSettings};
use crate::api::remote::Reach;
use crate::api::{Key, ObjectId, Snapshot};
use crate::cli::output;
use crate::message::Statuses;
use crate::provider::{file, kubernetes};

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
    /// Report on this namespace, and put in it the files' objects that name none. The default is
    /// the context's; files are reported on whole
    #[arg(short, long, conflicts_with = "all_namespaces", value_parser = kubernetes::parse_namespace)]
    namespace: Option<String>,
    /// Report on every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// How to print the answer
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Format::Text)]
    pub output: Format,
    /// Where the controller runs, which is asked how it serves Ingresses and about its proxies
    #[arg(long, value_name = "NAMESPACE", default_value = "gatewright-system", value_parser = kubernetes::parse_namespace)]
    pub controller_namespace: String,
    #[command(flatten)]
    pub ingress: IngressOptions,
}

/// Lets a shell's `*.yaml` follow one `-f`, in a command that has no other operand.
pub fn several(paths: clap::Arg) -> clap::Arg {
    paths.num_args(1..)
}

pub struct Input {
    pub snapshot: Snapshot,
    pub cluster: Option<Cluster>,
    /// `None` if Ingresses were not read.
    pub ingress: Option<IngressSettings>,
    /// The one to report on.
    namespace: Option<String>,
}

pub struct Cluster {
    pub client: kube::Client,
    /// That of `-n`, or else the context's.
    pub namespace: String,
    pub observed: Statuses,
    /// The Secrets and ConfigMaps that the snapshot lacks, because nothing mentions them.
    pub unread: BTreeSet<ObjectId>,
}

impl Source {
    pub async fn read(&self) -> Result<Input> {
        self.read_with(self.ingress.settings()).await
    }

    /// With no settings for Ingresses, a cluster is read with those of its controller.
    pub async fn read_with(&self, ingress: Option<IngressSettings>) -> Result<Input> {
        if self.paths.is_empty() {
            return self.read_cluster_with(ingress).await;
        }
        let options = file::Options::new(self.file_namespace(), ingress.as_ref());
        Ok(Input { ingress, ..self.of_files(load(&self.paths, &options)?.snapshot) })
    }

    pub fn file_options(&self) -> file::Options {
        file::Options::new(self.file_namespace(), self.ingress.settings().as_ref())
    }

    pub fn file_namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or(file::DEFAULT_NAMESPACE)
    }

    pub fn of_files(&self, snapshot: Snapshot) -> Input {
        let ingress = self.ingress.settings();
        Input { snapshot, cluster: None, ingress, namespace: self.namespace.clone() }
    }

    pub async fn read_cluster(&self) -> Result<Input> {
        self.read_cluster_with(self.ingress.settings()).await
    }

    /// Reads every namespace whichever is reported on, as references cross them.
    async fn read_cluster_with(&self, mut ingress: Option<IngressSettings>) -> Result<Input> {
        let config = self.config().await?;
        let namespace = self.namespace.as_ref().unwrap_or(&config.default_namespace).clone();
        let server = config.cluster_url.to_string();
        let client = kubernetes::client_for(config)?;
        let mut unknown = None;
        if ingress.is_none() {
            match replicas::ingress_settings(&client, &self.controller_namespace).await {
                Ok(settings) => ingress = settings,
                Err(error) => unknown = Some(error),
            }
        }
        let reading = kubernetes::read_snapshot(client.clone(), &[], ingress.as_ref()).await;
        let kubernetes::Reading { snapshot, observed, unread } =
            reading.with_context(|| format!("reading the cluster at {server}"))?;
        if let Some(error) = unknown {
            let advice = "or give the controller's --ingress flags";
            output::complain("warning", format_args!("Ingresses are left out: {error}, {advice}"));
        }
        let shown = (!self.all_namespaces).then(|| namespace.clone());
        Ok(Input {
            snapshot,
            cluster: Some(Cluster { client, namespace, observed, unread }),
            ingress,
            namespace: shown,
        })
    }

    async fn config(&self) -> Result<kube::Config> {
        let options = KubeConfigOptions { context: self.context.clone(), ..Default::default() };
        // kube's errors repeat their causes, so the chain is left out.
        let config = match (&self.kubeconfig, &self.context) {
            (Some(path), _) => match Kubeconfig::read_from(path) {
                Ok(file) => kube::Config::from_custom_kubeconfig(file, &options).await,
                Err(error) => Err(error),
            },
            (None, Some(_)) => kube::Config::from_kubeconfig(&options).await,
            (None, None) => {
                let advice = "no cluster is configured, so give files with -f, or --kubeconfig";
                return kube::Config::infer()
                    .await
                    .map_err(|error| anyhow::anyhow!("{advice}: {error}"));
            }
        };
        config.map_err(|error| anyhow::anyhow!("{error}; check --kubeconfig and --context"))
    }
}

/// Reads files, and warns of what is odd in them.
pub fn load(paths: &[PathBuf], options: &file::Options) -> Result<file::Manifests> {
    let manifests = file::load(paths, options)?;
    output::warn_of(&manifests);
    Ok(manifests)
}

impl Input {
    pub fn shows(&self, key: &Key) -> bool {
        key.namespace.is_empty()
            || self.namespace.as_ref().is_none_or(|shown| **shown == *key.namespace)
    }

    /// A cluster's tenants must not make this machine call its own addresses.
    pub fn reach(&self) -> Reach {
        let is_local = self.cluster.is_none();
        Reach { backends: true, local_providers: is_local, local_backends: is_local }
    }
}
