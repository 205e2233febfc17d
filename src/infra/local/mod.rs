//! A supervised local Envoy for each Gateway.
