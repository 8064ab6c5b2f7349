// SPDX-License-Identifier: MIT OR Apache-2.0

//! Each test starts a server of its own on the loopback address.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use flate2::read::GzDecoder;

use super::{MAX_CLIENTS, TIMEOUTS, Timeouts, serve};
use crate::views::export::http::{MAX_HEADERS, MAX_REQUEST};

const GET: &str = "GET /metrics HTTP/1.1\r\n\r\n";
/// More than the sockets' buffers hold, so a client that does not read blocks its response.
const LARGE: usize = 12 << 20;
const SHORT: Duration = Duration::from_millis(100);
/// How long a test waits. It is less than the server's own timeout for a client.
const WAIT: Duration = Duration::from_secs(15);

struct Server(SocketAddr);

impl Server {
    fn start(timeouts: Timeouts, make_page: impl FnMut() -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        thread::spawn(move || serve(listener, timeouts, make_page));
        Self(address)
    }

    fn send(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.0).unwrap();
        stream.set_read_timeout(Some(WAIT)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn ask(&self, request: &str) -> (String, Vec<u8>) {
        response(self.send(request))
    }
}

/// The head and the body, which end when the server closes.
fn response(mut stream: TcpStream) -> (String, Vec<u8>) {
    let mut head = Vec::new();
    stream.read_to_end(&mut head).unwrap();
    let end = head.windows(4).position(|four| four == b"\r\n\r\n");
    let body = head.split_off(end.unwrap() + 4);
    (String::from_utf8(head).unwrap(), body)
}

fn is_closed(mut stream: &TcpStream) -> bool {
    match stream.read(&mut [0]) {
        Ok(count) => count == 0,
        Err(error) => error.kind() == ErrorKind::ConnectionReset,
    }
}

#[test]
fn each_request_gets_its_status() {
    let server = Server::start(TIMEOUTS, || "page".into());
    let with = |headers: &str| format!("GET /metrics HTTP/1.1\r\n{headers}\r\n");
    let of_length = |length: usize| {
        let cookie = "x".repeat(length - with("Cookie: \r\n").len());
        with(&format!("Cookie: {cookie}\r\n"))
    };
    let post = "POST /metrics HTTP/1.1\r\nContent-Length: 1000000\r\n\r\n";
    for (request, status, body) in [
        ("GET /metrics?a=b HTTP/1.1\r\n\r\n", "200", "page"),
        ("HEAD /metrics HTTP/1.0\r\n\r\n", "200", ""),
        (&GET.repeat(2), "200", "page"),
        (
            "GET / HTTP/1.1\r\n\r\n",
            "404",
            "The metrics are at /metrics.\n",
        ),
        ("HEAD /metrics/ HTTP/1.1\r\n\r\n", "404", ""),
        (post, "405", ""),
        (&(post.to_owned() + &"x".repeat(1_000_000)), "405", ""),
        ("\x16\x03\x01", "400", ""),
        (&of_length(MAX_REQUEST), "200", "page"),
        (&of_length(MAX_REQUEST + 1), "431", ""),
        (&of_length(1_000_000), "431", ""),
        (&with(&"A: b\r\n".repeat(MAX_HEADERS)), "200", "page"),
        (&with(&"A: b\r\n".repeat(MAX_HEADERS + 1)), "431", ""),
    ] {
        let answer = server.ask(request);
        assert_eq!(
            (&answer.0[9..12], &answer.1[..]),
            (status, body.as_bytes()),
            "{} bytes: {request:.40}",
            request.len()
        );
    }
}

#[test]
fn the_headers_describe_the_page() {
    let server = Server::start(TIMEOUTS, || "page".into());
    for request in [GET, "HEAD /metrics HTTP/1.1\r\n\r\n"] {
        let (head, _) = server.ask(request);
        let mut lines: Vec<_> = head.trim_end().lines().collect();
        lines[1..].sort_unstable();
        assert_eq!(
            lines,
            [
                "HTTP/1.1 200 OK",
                "Allow: GET, HEAD",
                "Connection: close",
                "Content-Length: 4",
                "Content-Type: text/plain; version=0.0.4; charset=utf-8",
                "Vary: Accept-Encoding",
            ]
        );
    }
}

#[test]
fn the_page_is_compressed_for_clients_that_accept_gzip() {
    let page = || "lnet_up 1\n".repeat(1000);
    let server = Server::start(TIMEOUTS, page);
    for (accepted, is_compressed) in [
        ("gzip", true),
        ("deflate, GZIP ; Q=0.5, br", true),
        ("br\r\nAccept-Encoding: gzip", true),
        ("*", true),
        ("", false),
        ("br, gzipped", false),
        ("gzip;q=0", false),
        ("*, gzip;q=0.000", false),
        ("gzip;q=0.5, identity", false),
        ("gzip;q=much", false),
    ] {
        let (head, mut body) = server.ask(&format!(
            "GET /metrics HTTP/1.1\r\nAccept-Encoding: {accepted}\r\n\r\n"
        ));
        assert!(head.contains(&format!("Content-Length: {}\r\n", body.len())));
        assert_eq!(
            head.contains("Content-Encoding: gzip\r\n"),
            is_compressed,
            "{accepted}"
        );
        if is_compressed {
            assert!(body.len() < page().len() / 10);
            body = io::read_to_string(GzDecoder::new(&body[..]))
                .unwrap()
                .into();
        }
        assert_eq!(body, page().as_bytes(), "{accepted}");
    }
}

#[test]
fn a_client_that_has_stopped_sending_gets_the_whole_page() {
    let stream = Server::start(TIMEOUTS, || "x".repeat(LARGE)).send(GET);
    stream.shutdown(Shutdown::Write).unwrap();
    assert_eq!(response(stream).1.len(), LARGE);
}

#[test]
fn a_new_client_replaces_the_oldest_idle_one() {
    let server = Server::start(TIMEOUTS, || "x".repeat(LARGE));
    let not_reading = server.send(GET);
    let mut idle: Vec<_> = (0..MAX_CLIENTS + 20)
        .map(|_| server.send("GET /met"))
        .collect();
    assert_eq!(server.ask(GET).1.len(), LARGE);

    // The two that asked for the page took a place each.
    let kept = idle.split_off(22);
    assert!(idle.iter().all(is_closed));
    for stream in &kept {
        stream.set_nonblocking(true).unwrap();
        assert!(!is_closed(stream));
    }
    assert_eq!(response(not_reading).1.len(), LARGE);
}

#[test]
fn clients_that_do_not_read_keep_nobody_out() {
    let server = Server::start(TIMEOUTS, || "x".repeat(LARGE));
    let mut not_reading: Vec<_> = (0..MAX_CLIENTS).map(|_| server.send(GET)).collect();
    for stream in &not_reading {
        stream.peek(&mut [0]).unwrap();
    }
    assert_eq!(server.ask(GET).1.len(), LARGE);
    assert!(response(not_reading.remove(0)).1.len() < LARGE);
    assert_eq!(response(not_reading.remove(0)).1.len(), LARGE);
}

#[test]
fn a_slow_client_is_closed_at_any_stage() {
    let timeouts = Timeouts {
        client: SHORT,
        ..TIMEOUTS
    };
    let server = Server::start(timeouts, || "x".repeat(LARGE));
    // Still in the headers; not reading the page; and answered, but not closing.
    for request in ["GET /met", GET, "GET / HTTP/1.1\r\n\r\n"] {
        let start = Instant::now();
        let mut stream = server.send(request);
        while stream.write_all(b"x").is_ok() {
            assert!(start.elapsed() < WAIT, "{request}");
            thread::sleep(SHORT / 10);
        }
        assert!(start.elapsed() >= SHORT, "{request}");
    }
}

#[test]
fn the_node_is_read_without_scrapes() {
    let timeouts = Timeouts {
        reading: SHORT,
        ..TIMEOUTS
    };
    let (sender, readings) = mpsc::channel();
    Server::start(timeouts, move || {
        let _ = sender.send(Instant::now());
        String::new()
    });
    let [first, second] = [(); 2].map(|()| readings.recv_timeout(WAIT).unwrap());
    assert!(second - first >= SHORT);
}
