//! JSON, as far as the server takes it. One step's odd output must not cost the whole reply.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorCode, Result};

/// Serde's own limit, 128, is below the server's.
const MAX_DEPTH: usize = 512;

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("every key of a model is a string")
}

pub fn decode<Message: DeserializeOwned>(mut json: Vec<u8>) -> Result<Message> {
    if mend_and_measure(&mut json) > MAX_DEPTH {
        return Err(Error::new(
            ErrorCode::TooLarge,
            format!("The reply is nested more than {MAX_DEPTH} deep."),
        ));
    }
    let mut deserializer = serde_json::Deserializer::from_slice(&json);
    deserializer.disable_recursion_limit();
    Message::deserialize(&mut deserializer).map_err(|cause| {
        let message =
            format!("The reply is not of this version of Praxis ({cause}). Check the URL, or upgrade.");
        Error::new(ErrorCode::Unsupported, message)
    })
}

/// Replaces each lone half of a surrogate pair, which no `String` can hold, and gives the greatest depth.
fn mend_and_measure(json: &mut [u8]) -> usize {
    let (mut at, mut depth, mut deepest, mut in_text) = (0, 0_usize, 0, false);
    while let Some(&byte) = json.get(at) {
        match byte {
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth = depth.saturating_sub(1),
            b'\\' => {
                match (escaped_unit(json, at), escaped_unit(json, at + 6)) {
                    (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 6,
                    (Some(0xD800..=0xDFFF), _) => json[at..at + 6].copy_from_slice(b"\\ufffd"),
                    _ => {}
                }
                at += 1;
            }
            _ => {}
        }
        deepest = deepest.max(depth);
        at += 1;
    }
    deepest
}

fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
