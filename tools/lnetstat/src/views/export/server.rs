// SPDX-License-Identifier: MIT OR Apache-2.0

//! Serves one page from one thread, in bounded memory and CPU time however clients behave.

#[cfg(test)]
mod tests;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::{self, JoinHandle};
use tokio::time::{sleep, timeout};

use super::http::{self, PageRequests};
use super::page::Page;

const MAX_CLIENTS: usize = 64;

pub struct Timeouts {
    /// How long a client has for its request and the response together.
    client: Duration,
    /// Without scrapes the node is still read this often, so that no counter wraps unseen.
    reading: Duration,
}

pub const TIMEOUTS: Timeouts = Timeouts {
    client: Duration::from_secs(20),
    reading: Duration::from_secs(120),
};

/// Returns only with an error.
pub fn serve(
    listener: std::net::TcpListener,
    timeouts: Timeouts,
    make_page: impl FnMut() -> String,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let (pages, mut requests) = mpsc::channel(MAX_CLIENTS);
        let listener = TcpListener::from_std(listener)?;
        task::spawn(accept(listener, pages, timeouts.client));

        // The page is made outside the tasks, so that a panic ends the process and systemd restarts it.
        let mut page = Page::new(make_page);
        loop {
            match timeout(timeouts.reading.saturating_sub(page.age()), requests.recv()).await {
                Ok(Some((encoding, reply))) => {
                    // The client may have been closed meanwhile.
                    let _ = reply.send(page.get(encoding)?);
                }
                Ok(None) => return Err(io::Error::other("stopped accepting connections")),
                Err(_) => page.remake(),
            }
        }
    })
}

/// With [`MAX_CLIENTS`] open, a new client replaces the oldest idle one, so that idle clients
/// cannot keep Prometheus out.
async fn accept(listener: TcpListener, pages: PageRequests, limit: Duration) {
    // The oldest is first.
    let mut clients: Vec<Client> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors or memory, the listener stays ready: do not spin on it.
            sleep(Duration::from_millis(10)).await;
            continue;
        };
        clients.retain(|client| !client.task.is_finished());
        if clients.len() == MAX_CLIENTS {
            let idle = clients.iter().position(Client::is_idle);
            clients.remove(idle.unwrap_or(0)).close().await;
        }
        clients.push(Client::start(stream, pages.clone(), limit));
        // In a burst of connections, each one's request is read before later ones can replace it.
        task::yield_now().await;
    }
}

struct Client {
    task: JoinHandle<()>,
    is_being_answered: Arc<AtomicBool>,
}

impl Client {
    fn start(stream: TcpStream, pages: PageRequests, limit: Duration) -> Self {
        let is_being_answered = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_being_answered);
        let task = task::spawn(async move {
            let _ = timeout(limit, http::serve(stream, pages, &flag)).await;
        });
        Self {
            task,
            is_being_answered,
        }
    }

    fn is_idle(&self) -> bool {
        !self.is_being_answered.load(Ordering::Relaxed)
    }

    /// Returns once the socket is closed.
    async fn close(self) {
        self.task.abort();
        let _ = self.task.await;
    }
}
