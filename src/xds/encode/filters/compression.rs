//! Response compression.

use extensions::compression::{brotli, gzip, zstd};
use extensions::filters::http::compressor::v3::{Compressor, compressor};

use crate::ir;
use crate::xds::encode::proto::{self, extensions};

/// A filter for each algorithm. They agree among themselves on the one that a response gets.
pub fn filters(compression: &ir::Compression) -> impl Iterator<Item = Compressor> {
    compression.algorithms.iter().map(|algorithm| {
        let library = match algorithm {
            ir::Compressor::Gzip => proto::extension("gzip", gzip::compressor::v3::Gzip::default()),
            ir::Compressor::Brotli => {
                proto::extension("br", brotli::compressor::v3::Brotli::default())
            }
            ir::Compressor::Zstd => proto::extension("zstd", zstd::compressor::v3::Zstd::default()),
        };
        let common_config = Some(compressor::CommonDirectionConfig {
            min_content_length: proto::uint(compression.min_bytes),
            ..Default::default()
        });
        Compressor {
            compressor_library: Some(library),
            response_direction_config: Some(compressor::ResponseDirectionConfig {
                common_config,
                weaken_etag_on_compress: true,
                // The bytes of a partial response are counted before compression.
                uncompressible_response_codes: vec![206],
                ..Default::default()
            }),
            ..Default::default()
        }
    })
}
