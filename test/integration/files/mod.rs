//! `gatewright run`, with real Envoy.
