//! Runs the proxies: as Kubernetes objects, or as local processes.

pub mod kubernetes;
pub mod local;
