//! A reply that lasts only as long as the token that asked for it.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http_body::Frame;
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::Bytes;
use tonic::codegen::http::HeaderMap;

use super::status;
use crate::error::Error;

/// Passes `body` on until `lapse` resolves, and then ends it as a refused token would be.
pub(super) fn until(lapse: BoxFuture<'static, ()>, body: Body) -> Body {
    Body::new(Leased(Some((lapse, body))))
}

struct Leased(Option<(BoxFuture<'static, ()>, Body)>);

impl http_body::Body for Leased {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some((lapse, body)) = &mut self.0 else { return Poll::Ready(None) };
        if lapse.poll_unpin(cx).is_pending() {
            return Pin::new(body).poll_frame(cx);
        }
        self.0 = None;
        let mut trailers = HeaderMap::new();
        let written = status::of(&Error::BadToken, str::to_owned).add_header(&mut trailers);
        Poll::Ready(Some(written.map(|()| Frame::trailers(trailers))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.as_ref().is_none_or(|(_, body)| body.is_end_stream())
    }
}
