//! Followers tell the leader about their proxies.

#[derive(clap::Args)]
#[group(id = "peers")]
pub struct Options {}
