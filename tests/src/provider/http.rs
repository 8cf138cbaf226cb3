//! Just enough HTTP: one request to a connection.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

pub(crate) struct Received {
    pub(crate) method: String,
    pub(crate) path: String,
    /// Lines of `name: value`.
    pub(crate) headers: String,
    pub(crate) body: Vec<u8>,
}

pub(crate) struct Response {
    status: u16,
    /// Further ones, each on a line that ends in CRLF.
    headers: String,
    pub(super) content_type: &'static str,
    pub(super) body: String,
}

impl Response {
    pub(crate) fn json(status: u16, body: &Value) -> Self {
        Self { status, content_type: "application/json", ..Self::text(&body.to_string()) }
    }

    pub(crate) fn text(body: &str) -> Self {
        Self {
            status: 200,
            headers: String::new(),
            content_type: "text/plain",
            body: body.to_owned(),
        }
    }

    pub(crate) fn with(mut self, header: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{header}: {value}\r\n");
        self
    }

    pub(crate) fn events(chunks: &[Value]) -> Self {
        let events: String = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
        Self { content_type: "text/event-stream", ..Self::text(&(events + "data: [DONE]\n\n")) }
    }
}

/// `None` if the caller goes away first.
pub(crate) fn receive(stream: &mut TcpStream) -> Option<Received> {
    let (mut bytes, mut chunk) = (Vec::new(), [0; 16 * 1024]);
    loop {
        let length = stream.read(&mut chunk).ok().filter(|length| *length > 0)?;
        bytes.extend(&chunk[..length]);
        if let Some(received) = parse(&bytes) {
            return Some(received);
        }
    }
}

fn parse(bytes: &[u8]) -> Option<Received> {
    let mut room = [httparse::EMPTY_HEADER; 64];
    let mut head = httparse::Request::new(&mut room);
    let httparse::Status::Complete(start) = head.parse(bytes).ok()? else { return None };
    let headers = head
        .headers
        .iter()
        .map(|it| format!("{}: {}\n", it.name.to_lowercase(), it.value.escape_ascii()));
    let headers: String = headers.collect();
    let length =
        headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = bytes.get(start..start + length.unwrap_or(0))?.to_vec();
    Some(Received { method: head.method?.to_owned(), path: head.path?.to_owned(), headers, body })
}

/// The caller may have been killed meanwhile.
pub(crate) fn send(stream: &mut TcpStream, response: &Response) {
    let Response { status, headers, content_type, body } = response;
    let head = format!(
        "HTTP/1.1 {status} Scripted\r\n{headers}content-type: {content_type}\r\ncontent-length: {}",
        body.len()
    );
    stream.write_all(format!("{head}\r\nconnection: close\r\n\r\n{body}").as_bytes()).ok();
}
