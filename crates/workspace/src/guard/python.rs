//! Python's rules of indentation, which its tree-sitter grammar does not enforce.

use crate::edit::indent_of;

/// The line, from 1, of each unexpected indent, missing block and dedent to no open level.
pub(super) fn indentation_errors(source: &str) -> Vec<usize> {
    let (mut errors, mut levels) = (Vec::new(), vec![""]);
    let mut scanner = Scanner::default();
    let mut last_statement = 0;
    for (number, line) in (1..).zip(source.lines()) {
        let line = line.trim_start_matches('\u{c}');
        if scanner.is_between_statements() {
            let code = line.trim();
            if code.is_empty() || code.starts_with('#') {
                continue;
            }
            let (indent, current) = (indent_of(line), levels.last().copied().unwrap_or_default());
            let is_deeper = indent.len() > current.len();
            levels.retain(|level| level.len() <= indent.len());
            let is_open = levels.last() == Some(&indent);
            if is_deeper != scanner.opens_block()
                || !(is_open || (is_deeper && indent.starts_with(current)))
            {
                errors.push(number);
            }
            if !is_open {
                levels.push(indent);
            }
            last_statement = number;
        }
        scanner.read(line.as_bytes());
    }
    errors.extend(scanner.opens_block().then_some(last_statement));
    errors
}

/// Follows strings and brackets, inside which indentation means nothing.
#[derive(Default)]
struct Scanner<'a> {
    quote: Option<&'a [u8]>,
    brackets: usize,
    /// The last byte of code so far.
    last: u8,
}

impl<'a> Scanner<'a> {
    fn is_between_statements(&self) -> bool {
        self.quote.is_none() && self.brackets == 0 && self.last != b'\\'
    }

    fn opens_block(&self) -> bool {
        self.last == b':'
    }

    fn read(&mut self, line: &'a [u8]) {
        if self.last == b'\\' {
            self.last = b' ';
        }
        let mut rest = line;
        while let Some(&byte) = rest.first() {
            let mut length = 1;
            match (self.quote, byte) {
                (Some(_), b'\\') => length = 2,
                (Some(quote), _) if rest.starts_with(quote) => {
                    (self.quote, length) = (None, quote.len());
                }
                (Some(_), _) | (None, b' ' | b'\t' | b'\r') => {}
                (None, b'#') => break,
                (None, _) => {
                    self.last = byte;
                    match byte {
                        b'"' | b'\'' => {
                            length = if rest.starts_with(&[byte; 3]) { 3 } else { 1 };
                            self.quote = Some(&rest[..length]);
                        }
                        b'(' | b'[' | b'{' => self.brackets += 1,
                        b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
                        _ => {}
                    }
                }
            }
            rest = rest.get(length..).unwrap_or_default();
        }
        self.quote.take_if(|quote| quote.len() == 1 && !line.ends_with(b"\\"));
    }
}
