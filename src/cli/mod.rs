//! Commands and wiring.

mod pipeline;
mod serve;

use std::process::ExitCode;

use clap::Parser;

/// A Kubernetes Gateway API control plane for Envoy
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run the controller against a cluster, from inside it or through KUBECONFIG
    Serve(Box<serve::Args>),
}

pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Serve(args) => serve::execute(*args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
