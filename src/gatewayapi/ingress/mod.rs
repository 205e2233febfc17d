//! Serves Ingresses, as the objects that [`crate::ingress`] makes of them.
//!
//! ```text
//! Gateway, ConfigMap ─▶ settings ─┐
//! IngressClass, Ingress ─▶ class ─┴─▶ by hostname ─▶ admit ─▶ convert ─▶ made objects
//!                                                      ▲                     │ all other stages
//!                                               hostname owners    judge ◀───┘
//! ```
//! The other stages take a made object for one of the snapshot. Its verdict goes to its Ingress.

pub mod class;
pub mod convert;
pub mod hosts;
pub mod judge;
pub mod settings;
