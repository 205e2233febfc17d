//! `gatewright translate`: manifests in; status, IR or xDS out.

use std::collections::BTreeMap;
use std::{io::Write, net::Ipv4Addr};

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Files, output};
use crate::api::{ObjectId, ingress_options::IngressOptions};
use crate::gatewayapi::{Translation, Translator, verdict::Verdict};
use crate::provider::file::{self, Manifests};
use crate::{ir, status, xds};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewright translate -f manifests/ --to status
  helm template ./chart | gatewright translate -f - --to xds -o json")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// What to print
    #[arg(long, value_enum)]
    to: Stage,
    /// How to print it
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value_t = Format::Yaml)]
    output: Format,
    #[command(flatten)]
    ingress: IngressOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Stage {
    /// A List of the objects with their status
    Status,
    /// What each Gateway's proxies must do
    Ir,
    /// Each Gateway's Envoy resources, with keys redacted
    Xds,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub fn execute(args: Args) -> Result<()> {
    let ingress = args.ingress.settings();
    let options = file::Options::new(file::DEFAULT_NAMESPACE, ingress.as_ref());
    let manifests = file::load(&args.files.paths, &options)?;
    output::warn_of(&manifests);
    let translation = Translator::default().serving(ingress).translate(&manifests.snapshot);
    output::print(|out| match args.to {
        Stage::Status => write_manifest(out, args.output, &status_list(&manifests, &translation)),
        Stage::Ir => write_dump(out, args.output, &proxies(&translation)),
        Stage::Xds => write_dump(out, args.output, &resources(&translation)?),
    })
    .map(drop)
}

fn proxies(translation: &Translation) -> BTreeMap<String, &ir::Proxy> {
    let running = translation.gateways.iter().filter_map(|(gateway, plan)| match plan {
        ir::Plan::Run(proxy) => Some((gateway.to_string(), proxy)),
        ir::Plan::Hold => None,
    });
    running.collect()
}

fn resources(translation: &Translation) -> Result<BTreeMap<String, Value>> {
    let options = xds::Options::for_pods(Ipv4Addr::UNSPECIFIED.into());
    let dumps = proxies(translation).into_iter().map(|(gateway, proxy)| {
        let dump = xds::dump(proxy, &options).with_context(|| format!("Gateway {gateway}"))?;
        Ok((gateway, dump))
    });
    dumps.collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: &'static str,
    kind: &'static str,
    items: Vec<Item<'a>>,
}

/// Builds its status only while it is being written.
struct Item<'a>(&'a ObjectId, &'a Verdict);

fn status_list<'a>(manifests: &Manifests, translation: &'a Translation) -> List<'a> {
    let given = translation.verdicts.iter().filter(|(id, _)| manifests.origins.contains_key(id));
    let items = given.map(|(id, verdict)| Item(id, verdict)).collect();
    List { api_version: "v1", kind: "List", items }
}

impl Serialize for Item<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(id @ ObjectId { kind, key }, verdict) = self;
        let mut item = serde_json::json!({
            "apiVersion": kind.api_version(kind.info().versions[0]),
            "kind": kind.info().kind,
            "metadata": { "name": key.name },
        });
        if !key.namespace.is_empty() {
            item["metadata"]["namespace"] = (*key.namespace).into();
        }
        item["status"] = status::offline(id, verdict);
        item.serialize(serializer)
    }
}

/// Quotes what Kubernetes' YAML 1.1 would misread, such as a listener named `on`.
fn write_manifest(mut out: &mut dyn Write, format: Format, value: &impl Serialize) -> Result<()> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    match format {
        Format::Yaml => Ok(serde_saphyr::to_io_writer_with_options(&mut out, value, options)?),
        Format::Json => write_json(out, value),
    }
}

fn write_dump(out: &mut dyn Write, format: Format, value: &impl Serialize) -> Result<()> {
    use serde_yaml::{Serializer, with::singleton_map_recursive as enums_as_maps};
    match format {
        Format::Yaml => Ok(enums_as_maps::serialize(value, &mut Serializer::new(out))?),
        Format::Json => write_json(out, value),
    }
}

fn write_json(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    Ok(writeln!(out)?)
}
