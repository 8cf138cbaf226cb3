//! Text as editors save it.

/// Bytes that are not text in any encoding that we can recognise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the file is neither UTF-8 nor UTF-16 text")]
pub struct DecodeError {
    /// Where the first unreadable character is, counted from 1.
    pub line: usize,
    pub column: usize,
}

impl DecodeError {
    fn after(readable: &str) -> Self {
        let last_line = readable.rsplit('\n').next().unwrap_or_default();
        Self { line: readable.matches('\n').count() + 1, column: last_line.chars().count() + 1 }
    }
}

/// Reads UTF-8 or UTF-16, with or without a byte order mark. Every line end becomes `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let text = match bytes {
        // With no mark, the zero half of an opening ASCII character gives the order away.
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8(bytes)?,
    };
    if let Some((readable, _)) = text.split_once('\0') {
        return Err(DecodeError::after(readable));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf8(bytes: &[u8]) -> Result<String, DecodeError> {
    match bytes.utf8_chunks().next() {
        Some(chunk) if chunk.invalid().is_empty() => Ok(chunk.valid().to_owned()),
        Some(chunk) => Err(DecodeError::after(chunk.valid())),
        None => Ok(String::new()),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| DecodeError::after(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(DecodeError::after(&text)) }
}
