//! What every request passes through: the token, the credential, the log, and the form of a refusal.

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::{AUTHORIZATION, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use juliet_remote::protocol::{CREDENTIAL, Code, Refusal};

use super::{Answer, Shared};
use crate::account::Account;
use crate::accounts::Holder;
use crate::{Result, Service};

/// A cause may quote a caller's text.
const CAUSE_BYTES: usize = 1000;

pub struct Refused(pub Refusal);

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let Self(mut refusal) = self;
        refusal.error.truncate(refusal.error.floor_char_boundary(CAUSE_BYTES));
        let status = StatusCode::from_u16(refusal.code.status()).expect("each code has a status");
        let mut response = (status, Json(&refusal)).into_response();
        if refusal.code.is_passing() {
            response.headers_mut().insert(RETRY_AFTER, 1.into());
        } else if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

pub async fn check_token(State(front): Shared, request: Request, next: Next) -> Answer {
    let header = request.headers().get(AUTHORIZATION).and_then(|header| header.to_str().ok());
    match (&front.service.settings.token, header) {
        (Some(_), None) => Err(Code::NoToken.because("it needs a bearer token").into()),
        (Some(token), Some(header)) if !token.is_in(header) => {
            Err(Code::NoToken.because("the token is wrong").into())
        }
        _ => Ok(next.run(request).await),
    }
}

pub async fn log(request: Request, next: Next) -> Response {
    let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    let (path, status) = (juliet_diagnostic::printable(uri.path()), response.status().as_u16());
    match status {
        // A caller learns by a 404 what it has yet to send.
        ..400 | 404 => tracing::debug!("{method} {path}: {status} in {:.1?}", started.elapsed()),
        _ => tracing::info!("{method} {path}: {status}"),
    }
    response
}

impl<S: Sync> FromRequestParts<S> for Holder {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let holder = parts.headers.get(CREDENTIAL).and_then(|header| Self::of(header.as_bytes()));
        let cause = "it needs the header Juliet-Credential, with 64 hexadecimal digits";
        Ok(holder.ok_or_else(|| Code::NoCredential.because(cause))?)
    }
}

impl Service {
    /// That of a caller whose key the service has.
    pub(super) fn enrolled(&self, holder: Holder) -> Result<Arc<Account>> {
        let is_operators = self.offer.operators_key.is_some();
        self.accounts.find(holder).filter(|account| is_operators || account.has_key()).ok_or_else(|| {
            Code::NoKey.because(match is_operators {
                true => "this caller has not yet proved that it owns the service's key",
                false => "it has no evaluation key of this caller's",
            })
        })
    }
}
