//! `gatewright translate`.
