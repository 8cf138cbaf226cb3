//! Token estimates without a vocabulary.

/// Estimates what a BPE tokenizer makes of `text`, in one pass.
///
/// It splits as those tokenizers do (words, digits, punctuation, blanks) and charges each run by
/// its length, so the estimates of two pieces add up to about that of the whole.
pub fn estimate_tokens(text: &str) -> u64 {
    let mut tokens = 0;
    let mut run = (Kind::Blank, 0);
    let mut previous = '\n';
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let kind = Kind::of(character);
        let hump = previous.is_ascii_lowercase() && character.is_ascii_uppercase();
        previous = character;
        // A space is part of the token that follows it.
        if character == ' ' && characters.peek().is_some_and(|next| !next.is_whitespace()) {
            run.1 = 0;
            continue;
        }
        if kind != run.0 || hump {
            run = (kind, 0);
        }
        if run.1 % kind.characters_per_token() == 0 {
            tokens += 1;
        }
        run.1 += 1;
    }
    tokens
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letter,
    Digit,
    Blank,
    Punctuation,
    /// Accented Latin, Greek, Cyrillic, Hebrew, Arabic.
    OtherAlphabet,
    /// CJK, emoji and the rest.
    Symbol,
}

impl Kind {
    fn of(character: char) -> Self {
        match character {
            'a'..='z' | 'A'..='Z' => Self::Letter,
            '0'..='9' => Self::Digit,
            _ if character.is_whitespace() => Self::Blank,
            _ if character.is_ascii() => Self::Punctuation,
            '\u{80}'..='\u{7ff}' => Self::OtherAlphabet,
            _ => Self::Symbol,
        }
    }

    fn characters_per_token(self) -> u64 {
        match self {
            Self::Blank => 16,
            Self::Letter => 8,
            Self::Digit | Self::OtherAlphabet => 3,
            Self::Punctuation => 2,
            Self::Symbol => 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_words_numbers_and_symbols_as_tokenizers_do() {
        assert_eq!(estimate_tokens(""), 0);
        assert_eq!(estimate_tokens("The quick brown fox jumps."), 6);
        assert_eq!(estimate_tokens("readFileSync"), 3);
        assert_eq!(estimate_tokens("1234567"), 3);
        assert_eq!(estimate_tokens("你好世界"), 4);
    }

    #[test]
    fn lines_add_up_to_the_whole() {
        let code = "def total(items):\nreturn sum(item.price for item in items)  # cents\n";
        let by_line: u64 = code.split_inclusive('\n').map(estimate_tokens).sum();
        assert_eq!(by_line, estimate_tokens(code));
    }
}
