FROM rust:1.95-alpine AS build
RUN apk add --no-cache make musl-dev ca-certificates
WORKDIR /source
COPY . .
# The allocator's page size is fixed here, and an arm64 node's may be as large as 64 KiB.
RUN AARCH64_UNKNOWN_LINUX_MUSL_JEMALLOC_SYS_WITH_LG_PAGE=16 cargo build --release --locked --bin gatewright

# The program is linked statically, and takes the API server's authority from its ServiceAccount.
FROM scratch
# The roots that verify identity providers.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/gatewright /usr/local/bin/gatewright
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/gatewright"]
CMD ["serve"]
