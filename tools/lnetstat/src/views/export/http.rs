// SPDX-License-Identifier: MIT OR Apache-2.0

//! One client: one request and its response.

use std::sync::atomic::{AtomicBool, Ordering};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{ACCEPT_ENCODING, ALLOW, CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, VARY};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus_client::encoding::prometheus_text;
use tokio::io::{self, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};

use super::page::Encoding;

/// Of the request line and the headers together, in bytes.
pub const MAX_REQUEST: usize = 16 << 10;
pub const MAX_HEADERS: usize = 64;

/// Asks for the page in an encoding, and says where to send it.
pub type PageRequests = mpsc::Sender<(Encoding, oneshot::Sender<Bytes>)>;

/// Returns when the client has closed. `is_being_answered` is set from the end of the request's
/// headers to the end of the response.
pub async fn serve(mut stream: TcpStream, pages: PageRequests, is_being_answered: &AtomicBool) {
    let service = service_fn(|request| {
        is_being_answered.store(true, Ordering::Relaxed);
        answer(request, &pages)
    });
    // An error is the client's, and hyper has sent it the status for that.
    let _ = http1::Builder::new()
        .keep_alive(false)
        .half_close(true)
        .max_header_size(MAX_REQUEST)
        .max_headers(MAX_HEADERS)
        // Otherwise hyper may copy the page for each client.
        .writev(true)
        .title_case_headers(true)
        .auto_date_header(false)
        .serve_connection(TokioIo::new(&mut stream), service)
        .await;
    is_being_answered.store(false, Ordering::Relaxed);

    // Closing with input unread would reset the connection, and could lose the response.
    let _ = stream.shutdown().await;
    let _ = io::copy(&mut stream, &mut io::sink()).await;
}

async fn answer(
    request: Request<Incoming>,
    pages: &PageRequests,
) -> anyhow::Result<Response<Full<Bytes>>> {
    let mut response = Response::builder()
        .header(ALLOW, "GET, HEAD")
        .header(CONTENT_TYPE, prometheus_text::CONTENT_TYPE);
    let (status, body) = match (request.method(), request.uri().path()) {
        (&Method::GET | &Method::HEAD, "/metrics") => {
            let encoding = choose_encoding(request.headers());
            response = response.header(VARY, "Accept-Encoding");
            if encoding == Encoding::Gzip {
                response = response.header(CONTENT_ENCODING, "gzip");
            }
            let (reply, page) = oneshot::channel();
            pages.send((encoding, reply)).await?;
            (StatusCode::OK, page.await?)
        }
        (&Method::GET | &Method::HEAD, _) => (
            StatusCode::NOT_FOUND,
            "The metrics are at /metrics.\n".into(),
        ),
        _ => (StatusCode::METHOD_NOT_ALLOWED, Bytes::new()),
    };
    Ok(response.status(status).body(body.into())?)
}

/// Gzip if `Accept-Encoding` gives it a weight above 0, and no less than it gives `identity`.
fn choose_encoding(headers: &HeaderMap) -> Encoding {
    let weight_of = |wanted: &str| {
        let lines = headers.get_all(ACCEPT_ENCODING).iter();
        let mut entries = lines.flat_map(|line| line.to_str().unwrap_or_default().split(','));
        entries.find_map(|entry| {
            let (name, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
            let weight = weight.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?;
            let weight = weight.parse::<f32>().ok()?;
            name.trim().eq_ignore_ascii_case(wanted).then_some(weight)
        })
    };
    let [gzip, identity] =
        ["gzip", "identity"].map(|name| weight_of(name).or(weight_of("*")).unwrap_or(0.0));
    if gzip > 0.0 && gzip >= identity {
        Encoding::Gzip
    } else {
        Encoding::Identity
    }
}
