//! The schema of the status that all our kinds share.

use super::crd_structs;

crd_structs! {
    /// What the controller has made of the object.
    pub struct Status {
        /// The generation that this status describes; -1 until the controller has read the object.
        #[schemars(extend("default" = -1))]
        pub observed_generation: Option<i64>,
        /// `Ready`, `Reconciling` and `Stalled`, as kstatus, Flux and `kubectl wait` read them.
        #[schemars(length(max = 8))]
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
        pub conditions: Option<Vec<Condition>>,
        /// The object's state for each Gateway or GatewayClass that it affects.
        #[schemars(length(max = 16))]
        pub ancestors: Option<Vec<Ancestor>>,
    }

    pub struct Ancestor {
        /// The object that this entry is about.
        pub ancestor_ref: AncestorRef,
        /// The controller that wrote this entry.
        pub controller_name: String,
        /// The state for this ancestor.
        #[schemars(length(max = 8))]
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
        pub conditions: Option<Vec<Condition>>,
    }

    pub struct AncestorRef {
        /// The ancestor's API group.
        pub group: Option<String>,
        /// The ancestor's kind.
        pub kind: Option<String>,
        /// The ancestor's namespace.
        pub namespace: Option<String>,
        /// The ancestor's name.
        pub name: String,
        /// A listener of the ancestor.
        pub section_name: Option<String>,
        /// A port of the ancestor.
        pub port: Option<i32>,
    }

    pub struct Condition {
        /// What the condition is about.
        pub r#type: String,
        /// Whether it holds.
        #[schemars(extend("enum" = ["True", "False", "Unknown"]))]
        pub status: String,
        /// Why, in one CamelCase word.
        pub reason: String,
        /// Why, for people.
        #[schemars(length(max = 32768))]
        pub message: String,
        /// The generation that the condition describes.
        pub observed_generation: Option<i64>,
        /// When `status` last changed.
        #[schemars(extend("format" = "date-time"))]
        pub last_transition_time: String,
    }
}
