//! An API server for injecting faults on a paused clock.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::{StreamExt, stream};
use http_body_util::StreamBody;
use hyper::body::Frame;
use kube::client::Body;
use serde_json::{Value, json};
use tokio::time::Instant;

pub enum Reply {
    /// A status and a body.
    Whole(u16, String),
    /// The start of a body that never ends.
    Open(String),
    Silence,
}

impl Reply {
    pub fn json(body: Value) -> Self {
        Self::Whole(200, body.to_string())
    }

    pub fn list(items: &[Value]) -> Self {
        Self::json(json!({ "items": items, "metadata": { "resourceVersion": "1" } }))
    }

    pub fn status(code: u16) -> Self {
        Self::Whole(code, String::new())
    }

    pub fn quiet_watch() -> Self {
        Self::Open(String::new())
    }
}

/// Each request's URL, and when it came.
pub type Log = Arc<Mutex<Vec<(String, Instant)>>>;

/// A client whose requests `answer` replies to, by URL.
pub fn client(mut answer: impl FnMut(&str) -> Reply + Send + 'static) -> (kube::Client, Log) {
    let log = Log::default();
    let requests = log.clone();
    let service = tower::service_fn(move |request: http::Request<Body>| {
        let url = request.uri().to_string();
        let reply = answer(&url);
        requests.lock().unwrap().push((url, Instant::now()));
        async move {
            let (code, text, rest) = match reply {
                Reply::Whole(code, text) => (code, text, stream::empty().boxed()),
                Reply::Open(text) => (200, text, stream::pending().boxed()),
                Reply::Silence => std::future::pending().await,
            };
            let start = Ok::<_, Infallible>(Frame::data(Bytes::from(text)));
            let body = StreamBody::new(stream::iter([start]).chain(rest));
            http::Response::builder().status(code).body(body)
        }
    });
    (kube::Client::new(service, "default"), log)
}
