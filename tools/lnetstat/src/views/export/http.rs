// SPDX-License-Identifier: MIT OR Apache-2.0

//! One client: one request, one response, and never a wait.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::rc::Rc;

use prometheus_client::encoding::prometheus_text::CONTENT_TYPE;

const MAX_REQUEST: usize = 16 << 10;

pub struct Client {
    pub stream: TcpStream,
    state: State,
}

enum State {
    Receiving(Vec<u8>),
    Sending {
        response: Response,
        sent: usize,
    },
    /// Closing with input unread would reset the connection, and could lose the response.
    Draining,
}

struct Response {
    head: String,
    body: Rc<str>,
}

impl Client {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        Ok(Self {
            stream,
            state: State::Receiving(Vec::new()),
        })
    }

    pub fn is_being_answered(&self) -> bool {
        matches!(self.state, State::Sending { .. })
    }

    /// Does one read or write, and tells whether there is more to do.
    pub fn advance(&mut self, page: impl FnOnce() -> Rc<str>) -> bool {
        let is_passing = |error: io::Error| {
            matches!(
                error.kind(),
                io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
            )
        };
        self.step(page).unwrap_or_else(is_passing)
    }

    fn step(&mut self, page: impl FnOnce() -> Rc<str>) -> io::Result<bool> {
        let mut buffer = [0; 4096];
        match &mut self.state {
            State::Receiving(request) => {
                let count = self.stream.read(&mut buffer)?;
                request.extend(&buffer[..count]);
                if let Some(response) = answer(request, page) {
                    self.state = State::Sending { response, sent: 0 };
                }
                Ok(count > 0)
            }
            State::Sending {
                response: Response { head, body },
                sent,
            } => {
                *sent += self.stream.write(match sent.checked_sub(head.len()) {
                    None => &head.as_bytes()[*sent..],
                    Some(of_body) => &body.as_bytes()[of_body..],
                })?;
                if *sent == head.len() + body.len() {
                    self.state = State::Draining;
                    self.stream.shutdown(Shutdown::Write)?;
                }
                Ok(true)
            }
            State::Draining => Ok(self.stream.read(&mut buffer)? > 0),
        }
    }
}

/// The response, once enough of the request is there.
fn answer(bytes: &[u8], page: impl FnOnce() -> Rc<str>) -> Option<Response> {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    let parsed = request.parse(bytes);
    let path = request.path.and_then(|path| path.split('?').next());
    let (status, body) = match (parsed, request.method, path) {
        (Ok(httparse::Status::Partial), ..) if bytes.len() < MAX_REQUEST => return None,
        (Ok(httparse::Status::Partial), ..) => ("431 Request Header Fields Too Large", "".into()),
        (Err(_), ..) => ("400 Bad Request", "".into()),
        (_, Some("GET" | "HEAD"), Some("/metrics")) => ("200 OK", page()),
        (_, Some("GET" | "HEAD"), _) => ("404 Not Found", "The metrics are at /metrics.\n".into()),
        _ => ("405 Method Not Allowed", "".into()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nAllow: GET, HEAD\r\nConnection: close\r\n\
         Content-Type: {CONTENT_TYPE}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    Some(Response {
        head,
        body: if request.method == Some("HEAD") {
            "".into()
        } else {
            body
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_request_gets_its_status() {
        let endless = format!(
            "GET /metrics HTTP/1.1\r\nCookie: {}",
            "x".repeat(MAX_REQUEST)
        );
        for (request, expected) in [
            (
                "GET /metrics?a=b HTTP/1.1\r\nHost: x\r\n\r\n",
                Some(("200", "page")),
            ),
            ("HEAD /metrics HTTP/1.0\r\n\r\n", Some(("200", ""))),
            ("GET /metrics HTTP/1.1\r\nHost: x\r\n", None),
            ("HEAD /etc/passwd HTTP/1.1\r\n\r\n", Some(("404", ""))),
            ("POST /metrics HTTP/1.1\r\n\r\n", Some(("405", ""))),
            ("\x16\x03\x01", Some(("400", ""))),
            (&endless, Some(("431", ""))),
        ] {
            let response = answer(request.as_bytes(), || "page".into());
            assert_eq!(
                response
                    .as_ref()
                    .map(|response| (&response.head[9..12], &*response.body)),
                expected
            );
        }
    }
}
