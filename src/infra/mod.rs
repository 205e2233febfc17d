//! Runs the proxies: as Kubernetes objects, or as local processes.

mod addresses;
pub mod kubernetes;
pub mod local;
