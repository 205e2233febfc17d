//! XTelemetryPolicy.

use super::filter::{Fraction, Header};
use super::reference::{LocalRef, ServiceRef};
use super::{open_enum, resource_structs};

open_enum!(Mode { ImplementationDefault, Enabled, Disabled });
open_enum!(SourceType { Header, Literal, Attribute });

resource_structs! {
    pub struct TelemetryPolicy {
        pub target_refs: Vec<LocalRef>,
        pub tracing: Option<Tracing>,
    }

    #[serde(default)]
    pub struct Tracing {
        pub mode: Mode,
        pub provider: Option<Provider>,
        pub sampling_rate: Option<Fraction>,
        pub parent_based_sampling: Option<ParentBasedSampling>,
        pub service_name: Option<String>,
        pub span_name: Option<String>,
        pub attributes: Vec<Attribute>,
    }

    pub struct Provider {
        pub backend_ref: ServiceRef,
        #[serde(default)]
        pub headers: Vec<Header>,
    }

    #[serde(default)]
    pub struct ParentBasedSampling {
        pub mode: Mode,
        pub sampling_rate: Option<Fraction>,
    }

    pub struct Attribute {
        pub name: String,
        pub source_type: SourceType,
        pub header_name: Option<String>,
        pub literal_value: Option<String>,
        pub attribute_key: Option<String>,
    }
}
