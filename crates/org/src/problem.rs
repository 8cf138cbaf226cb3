//! What is wrong with a file, and where.

use std::cell::RefCell;
use std::fmt;

/// Problems past this many are not listed.
const MAX_PROBLEMS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// Such as `agents[0].tools[1]`; empty for the file as a whole.
    pub path: String,
    pub message: String,
    /// The likely fix, such as "did you mean `tools`?".
    pub suggestion: Option<String>,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: ", self.file, self.line, self.column)?;
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        match &self.suggestion {
            Some(suggestion) => write!(f, "; {suggestion}"),
            None => Ok(()),
        }
    }
}

/// Every problem of one file, in the order of its lines. Displays one a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn iter(&self) -> std::slice::Iter<'_, Problem> {
        self.0.iter()
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Problems {}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };
}

/// Gathers the problems of one file while it is read.
pub(crate) struct Report {
    file: String,
    problems: RefCell<Vec<Problem>>,
}

impl Report {
    pub(crate) fn new(file: &str) -> Self {
        Self { file: file.to_owned(), problems: RefCell::default() }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.problems.borrow().len() >= MAX_PROBLEMS
    }

    pub(crate) fn add(
        &self,
        at: Position,
        path: &str,
        message: impl Into<String>,
        suggestion: Option<String>,
    ) {
        if self.is_full() {
            return;
        }
        let (Position { line, column }, message) = (at, message.into());
        let mut problems = self.problems.borrow_mut();
        // A mistake under an anchor is met once for each alias.
        if !problems
            .iter()
            .any(|known| (known.line, known.column, &known.message) == (line, column, &message))
        {
            problems.push(Problem {
                file: self.file.clone(),
                line,
                column,
                path: path.to_owned(),
                message,
                suggestion,
            });
        }
    }

    /// `value`, unless there was a problem. A reader gives `None` only after it has added one.
    pub(crate) fn finish<T>(self, value: Option<T>) -> Result<T, Problems> {
        let is_full = self.is_full();
        let mut problems = self.problems.into_inner();
        problems.sort_by_key(|problem| (problem.line, problem.column));
        if let Some(last) = problems.last().filter(|_| is_full) {
            let message = format!("only the first {MAX_PROBLEMS} problems are listed");
            problems.push(Problem {
                path: String::new(),
                message,
                suggestion: None,
                ..last.clone()
            });
        }
        value.filter(|_| problems.is_empty()).ok_or(Problems(problems))
    }
}

/// Text from a file, made safe for a message: short, and free of control codes.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let mut shown: String =
        text.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    shown.extend(text.chars().nth(MAX_CHARS).map(|_| '…'));
    shown
}

pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text))
}
