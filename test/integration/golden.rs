//! The golden cases in `internal-testdata/`.
