//! Logs go to standard error, as text or JSON.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
pub struct LogOptions {
    /// How to write logs
    #[arg(long, value_enum, default_value_t = Format::Text)]
    log_format: Format,
    /// The least severe logs to write
    #[arg(long, default_value = "info", value_parser = ["error", "warn", "info", "debug"])]
    log_level: String,
}

impl LogOptions {
    pub fn warnings_only() -> Self {
        Self { log_format: Format::Text, log_level: "warn".to_owned() }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn start_logging(options: &LogOptions) {
    // Libraries stay at `error`: at lower levels kube quotes the objects it reads, Secrets too.
    // Its client also logs each failed call with no subject, which we report with one.
    let level = &options.log_level;
    let filter =
        EnvFilter::new(format!("error,kube_client::client::builder=off,gatewright={level}"));
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr);
    match options.log_format {
        Format::Text => logs.with_target(false).with_ansi(stderr().is_terminal()).init(),
        Format::Json => logs.json().flatten_event(true).init(),
    }
}
