//! Starts the program and backends, and sends requests.
