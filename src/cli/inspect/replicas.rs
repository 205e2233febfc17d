//! Asks each replica of the controller about its proxies, through the API server.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, ResourceExt, api::ListParams};

use crate::inspect::proxies::{self, Proxy};

const SELECTOR: &str = "app.kubernetes.io/name=gatewright";
const DEADLINE: Duration = Duration::from_secs(10);
const USUAL_PORT: i32 = 8081;

/// What could be learnt, and why that is not all.
pub async fn proxies(client: &kube::Client, namespace: &str) -> (Vec<Proxy>, Option<String>) {
    let answers = match list(client, namespace).await {
        Ok(pods) => join_all(pods.iter().map(|pod| ask(client, namespace, pod))).await,
        Err(error) => vec![Err(error)],
    };
    let failure = answers.iter().find_map(|answer| answer.as_ref().err());
    let note = failure.map(|error| format!("the proxies' states are incomplete: {error}"));
    (proxies::merge(answers.into_iter().flatten().flatten().collect(), note.is_none()), note)
}

async fn list(client: &kube::Client, namespace: &str) -> Result<Vec<Pod>> {
    let running = ListParams::default().labels(SELECTOR).fields("status.phase=Running");
    let pods = Api::<Pod>::namespaced(client.clone(), namespace);
    let pods = in_time(pods.list(&running), &format!("list pods in {namespace}")).await?.items;
    ensure!(!pods.is_empty(), "no controller runs in {namespace}; check --controller-namespace");
    Ok(pods)
}

async fn ask(client: &kube::Client, namespace: &str, pod: &Pod) -> Result<Vec<Proxy>> {
    let containers = pod.spec.iter().flat_map(|spec| &spec.containers);
    let mut ports = containers.flat_map(|container| container.ports.iter().flatten());
    let port = ports.find(|port| port.name.as_deref() == Some("metrics"));
    let (name, port) = (pod.name_any(), port.map_or(USUAL_PORT, |port| port.container_port));
    let url = format!("/api/v1/namespaces/{namespace}/pods/{name}:{port}/proxy{}", proxies::PATH);
    let request = http::Request::get(url).body(Vec::new())?;
    in_time(client.request(request), &format!("get pods/proxy of {name} in {namespace}")).await
}

async fn in_time<T>(call: impl Future<Output = kube::Result<T>>, action: &str) -> Result<T> {
    match tokio::time::timeout(DEADLINE, call).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(kube::Error::Api(status))) if status.code == 403 => {
            Err(anyhow!("you need the right to {action}"))
        }
        Ok(Err(kube::Error::Api(status))) => {
            Err(anyhow!("cannot {action}: {} {}", status.code, status.message))
        }
        Ok(Err(error)) => Err(anyhow!("cannot {action}: {error}")),
        Err(_) => Err(anyhow!("cannot {action}: there was no answer in time")),
    }
}
