//! PEM blocks. The libraries' readers skip kinds of block that must be reported here, stop at
//! indented text, or quote their input in errors.

use base64::{Engine, prelude::BASE64_STANDARD};

pub struct Block {
    pub label: Vec<u8>,
    pub der: Vec<u8>,
}

/// Every block in `text`, whatever lies around them. The error completes "the file …".
pub fn decode(mut text: &[u8]) -> Result<Vec<Block>, String> {
    let mut blocks = Vec::new();
    while let Some((_, rest)) = split(text, b"-----BEGIN ") {
        let number = blocks.len() + 1;
        let damaged = || format!("is cut short or damaged in PEM block {number}; copy it in again");
        let (label, rest) = split(rest, b"-----").ok_or_else(damaged)?;
        let (body, rest) = split(rest, b"-----END ").ok_or_else(damaged)?;
        text = rest.strip_prefix(label).ok_or_else(damaged)?;
        blocks.push(if split(body, b"Proc-Type:").is_some() {
            // OpenSSL's older form of encryption is marked by a header, not by the label.
            Block { label: [b"ENCRYPTED ", label].concat(), der: Vec::new() }
        } else {
            let body: Vec<_> = body.iter().copied().filter(|b| !b.is_ascii_whitespace()).collect();
            Block { label: label.into(), der: BASE64_STANDARD.decode(body).map_err(|_| damaged())? }
        });
    }
    Ok(blocks)
}

pub fn encode(label: &str, der: &[u8]) -> String {
    let lines: String = der.chunks(48).map(|line| BASE64_STANDARD.encode(line) + "\n").collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

fn split<'a>(text: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at = text.windows(mark.len()).position(|window| window == mark)?;
    Some((&text[..at], &text[at + mark.len()..]))
}
