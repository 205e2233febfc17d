//! Random XTelemetryPolicies.

use serde_json::{Value, json};

use super::Dice;
use crate::api::GATEWAY_GROUP;

impl Dice {
    pub(super) fn telemetry(&self) -> Value {
        let mode = || self.text(&["Enabled", "Enabled", "Disabled", "ImplementationDefault"]);
        let rate = || {
            let (part, whole) = (self.number(&[0, 1, 100]), self.number(&[100, 1_000_000]));
            self.maybe(2, json!({ "numerator": part, "denominator": whole }))
        };
        let header = || json!({ "name": self.text(&["x-key"]), "value": self.text(&["key"]) });
        let mut tracing = json!({ "mode": mode() });
        if tracing["mode"] == "Enabled" {
            let parents = mode();
            let of_parents = (parents == "Enabled").then(rate);
            tracing = json!({
                "mode": "Enabled",
                "provider": {
                    "backendRef": { "name": self.name(), "port": self.number(&[80]) },
                    "headers": self.list(0, 1, header),
                },
                "samplingRate": rate(),
                "parentBasedSampling": { "mode": parents, "samplingRate": of_parents },
                "serviceName": self.maybe(2, self.name()),
                "spanName": self.maybe(2, self.name()),
                "attributes": self.list(0, 3, || self.span_attribute()),
            });
        }
        let kind = self.text(&["Gateway"]);
        let target = json!({ "group": GATEWAY_GROUP, "kind": kind, "name": self.name() });
        json!({ "targetRefs": [target], "tracing": tracing })
    }

    fn span_attribute(&self) -> Value {
        let (source, field, value) = self.pick(&[
            ("Header", "headerName", "x-user"),
            ("Literal", "literalValue", "$5 or 50%"),
            ("Attribute", "attributeKey", "url.path"),
            ("Attribute", "attributeKey", "http.response.header.etag"),
        ]);
        json!({ "name": self.name(), "sourceType": self.text(&[source]), field: self.text(&[value]) })
    }
}
