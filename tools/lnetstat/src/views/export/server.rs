// SPDX-License-Identifier: MIT OR Apache-2.0

//! Serves one page from one thread, in bounded memory and CPU time however clients behave.
//!
//! The small HTTP servers on crates.io give each connection a thread, or need an async runtime.

use std::io;
use std::net::TcpListener;
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::http::Client;

const MAX_CLIENTS: usize = 64;
/// How long a client has for its request and the response together.
const PATIENCE: Duration = Duration::from_secs(20);
/// A page is given out again for this many times as long as it took to make, within a limit.
const REUSE_FACTOR: u32 = 9;
const LONGEST_REUSE: Duration = Duration::from_secs(10);
/// Without scrapes the node is still read this often, so that no counter wraps unseen.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// Returns only with an error.
pub fn serve(listener: &TcpListener, make_page: impl FnMut() -> String) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let mut page = Page::new(make_page);
    // Each with its deadline, so the oldest is first.
    let mut clients: Vec<(Client, Instant)> = Vec::new();
    loop {
        let next_reading = page.made + LONGEST_PAUSE;
        let wake = clients
            .first()
            .map_or(next_reading, |(_, deadline)| next_reading.min(*deadline));
        let mut ready = wait(listener, &clients, wake)?.into_iter();
        let has_caller = ready.next() == Some(true);
        clients.retain_mut(|(client, deadline)| {
            let is_open = ready.next() != Some(true) || client.advance(|| page.get());
            is_open && Instant::now() < *deadline
        });
        if has_caller {
            admit(listener, &mut clients);
        }
        if Instant::now() >= next_reading {
            page.get();
        }
    }
}

/// Whether the listener, and then each client, is ready.
fn wait(
    listener: &TcpListener,
    clients: &[(Client, Instant)],
    until: Instant,
) -> io::Result<Vec<bool>> {
    let mut watched = vec![PollFd::new(listener, PollFlags::IN)];
    watched.extend(clients.iter().map(|(client, _)| {
        PollFd::new(
            &client.stream,
            if client.is_being_answered() {
                PollFlags::OUT
            } else {
                PollFlags::IN
            },
        )
    }));
    let timeout = Timespec::try_from(until.saturating_duration_since(Instant::now()))
        .map_err(io::Error::other)?;
    match poll(&mut watched, Some(&timeout)) {
        Ok(_) | Err(Errno::INTR) => Ok(watched
            .iter()
            .map(|entry| !entry.revents().is_empty())
            .collect()),
        Err(error) => Err(error.into()),
    }
}

/// A newcomer takes the place of the oldest idler, so idlers cannot keep Prometheus out.
fn admit(listener: &TcpListener, clients: &mut Vec<(Client, Instant)>) {
    match listener
        .accept()
        .and_then(|(stream, _)| Client::new(stream))
    {
        Ok(client) => {
            if clients.len() == MAX_CLIENTS {
                let idler = clients
                    .iter()
                    .position(|(client, _)| !client.is_being_answered());
                clients.remove(idler.unwrap_or(0));
            }
            clients.push((client, Instant::now() + PATIENCE));
        }
        // Out of descriptors or memory, the listener stays ready: do not spin on it.
        Err(_) => thread::sleep(Duration::from_millis(10)),
    }
}

struct Page<F> {
    make: F,
    text: Rc<str>,
    made: Instant,
    reuse: Duration,
}

impl<F: FnMut() -> String> Page<F> {
    fn new(make: F) -> Self {
        Self {
            make,
            text: "".into(),
            made: Instant::now(),
            reuse: Duration::ZERO,
        }
    }

    fn get(&mut self) -> Rc<str> {
        let start = Instant::now();
        if start >= self.made + self.reuse {
            self.text = (self.make)().into();
            self.made = Instant::now();
            self.reuse = LONGEST_REUSE.min((self.made - start) * REUSE_FACTOR);
        }
        Rc::clone(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpStream;

    use super::*;

    #[test]
    fn clients_that_neither_ask_nor_read_keep_nobody_out() {
        // More than the sockets' buffers hold, so a client that does not read blocks its response.
        const LENGTH: usize = 12 << 20;
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        thread::spawn(move || serve(&listener, || "x".repeat(LENGTH)));
        let connect = |request: &str| {
            let mut stream = TcpStream::connect(address).unwrap();
            stream.write_all(request.as_bytes()).unwrap();
            stream
        };

        let _deaf = connect("GET /metrics HTTP/1.1\r\n\r\n");
        let _idlers: Vec<_> = (0..MAX_CLIENTS + 20).map(|_| connect("GET /met")).collect();
        let response = io::read_to_string(connect("GET /metrics HTTP/1.1\r\n\r\n")).unwrap();
        assert_eq!(response.split_once("\r\n\r\n").unwrap().1.len(), LENGTH);
    }
}
