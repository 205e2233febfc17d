//! Which requests get a span, what it says, and where it goes.

use std::collections::BTreeMap;

use super::{LogTemplate, MutableHeader, Name, Text, ir_types};

ir_types! {
    pub struct Tracing {
        pub cluster: Name,
        /// Of the requests whose parent span does not decide.
        pub percent: SamplingRate,
        pub service_name: Text,
        /// `None` leaves it to Envoy, which samples at `percent` even if the parent is sampled.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub parents: Option<ParentSampling>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub span_name: Option<Text>,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub attributes: BTreeMap<Text, LogTemplate>,
        /// Sent to the collector. All are valid in gRPC metadata, and have no `%`.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub headers: BTreeMap<MutableHeader, Text>,
    }

    /// What becomes of a request that comes with a parent span.
    #[derive(Copy)]
    pub enum ParentSampling {
        /// This many of those whose parent is sampled are sampled too, and no others.
        Followed(SamplingRate),
        Ignored,
    }
}

impl Tracing {
    pub const SERVICE_NAME: &str = "gatewright";

    pub fn new(cluster: Name, percent: SamplingRate, service_name: Text) -> Self {
        let (parents, attributes, headers) = Default::default();
        Self { cluster, percent, service_name, parents, span_name: None, attributes, headers }
    }
}

impl Default for ParentSampling {
    fn default() -> Self {
        Self::Followed(SamplingRate::ALL)
    }
}

/// In steps of 0.01%, as Envoy counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplingRate(u64);

impl SamplingRate {
    pub const ALL: Self = Self(10_000);

    /// Rounds up, so that only 0 means never.
    pub fn new(numerator: u32, denominator: u32) -> Self {
        let steps = (u64::from(numerator) * Self::ALL.0).div_ceil(denominator.max(1).into());
        Self(steps.min(Self::ALL.0))
    }

    pub fn percent(self) -> f64 {
        self.0 as f64 / 100.0
    }
}

/// A percentage, with a fraction only if it needs one.
impl serde::Serialize for SamplingRate {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 % 100 {
            0 => serializer.serialize_u64(self.0 / 100),
            _ => serializer.serialize_f64(self.percent()),
        }
    }
}
