//! Requests to a service, which are tried again while a failure may pass.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fmt, io, process, thread};

use juliet::SecretKey;
use juliet_diagnostic::Diagnostic;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::Address;
use crate::error::{Error, Result};
use crate::protocol::{CREDENTIAL, Refusal, Token};

const MAX_ANSWER_BYTES: u64 = 1 << 30;
const CONNECTING: Duration = Duration::from_secs(10);
const SILENCE: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// The way to one service, as one caller.
pub struct Link {
    pub(crate) address: Address,
    agent: Agent,
    /// Whose connections the agent keeps.
    process: u32,
    credential: String,
    token: Option<Token>,
    patience: Duration,
    /// Until then a failure more likely means a wrong address than a restart.
    has_answered: AtomicBool,
}

/// What is sent, with its media type.
pub(crate) struct Body {
    pub kind: String,
    pub bytes: Vec<u8>,
}

impl Body {
    pub fn file(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Self {
        let mut bytes = Vec::new();
        write(&mut bytes).expect("memory takes any bytes");
        Self { kind: "application/octet-stream".into(), bytes }
    }
}

impl Link {
    /// How long a request is tried again, unless the user says otherwise.
    pub const PATIENCE: Duration = Duration::from_secs(20);

    /// Makes no connection yet.
    pub fn new(address: Address, key: &SecretKey, token: Option<Token>, patience: Duration) -> Self {
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but no secret input rests on TLS"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !address.is_loopback()))
            // A redirect would take the credential elsewhere.
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("juliet/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECTING))
            .timeout_per_read(Some(SILENCE))
            .timeout_per_write(Some(SILENCE));
        let (agent, credential) = (config.build().new_agent(), address.credential(key));
        Self {
            address,
            agent,
            process: process::id(),
            credential,
            token,
            patience,
            has_answered: AtomicBool::new(false),
        }
    }

    /// The answer's body. Every route can be repeated with no harm, so this does until its patience ends or `stop` is set.
    pub(crate) fn send(
        &self,
        method: Method,
        route: &str,
        body: Option<&Body>,
        stop: &AtomicBool,
    ) -> Result<Vec<u8>> {
        let (mut first_failure, mut pause) = (None, FIRST_PAUSE);
        loop {
            let (error, is_passing) = match self.attempt(method.clone(), route, body) {
                Ok((200..300, answer)) => return Ok(answer),
                Ok((status, answer)) => match serde_json::from_slice::<Refusal>(&answer) {
                    Ok(refusal) => (Error::Refused(refusal.clone()), refusal.code.is_passing()),
                    // A proxy, whose service may be restarting.
                    Err(_) => (
                        self.foreign(format_args!("{route} gave HTTP {status}")),
                        (502..=504).contains(&status),
                    ),
                },
                Err(cause) => {
                    let error = Diagnostic::error(format!("{} cannot be reached: {cause}", self.address));
                    (Error::Unreachable(error), self.has_answered.load(Ordering::Relaxed))
                }
            };
            let waited = first_failure.get_or_insert_with(Instant::now).elapsed();
            if !is_passing || waited >= self.patience || stop.load(Ordering::Relaxed) {
                return Err(error);
            }
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }

    fn attempt(
        &self,
        method: Method,
        route: &str,
        body: Option<&Body>,
    ) -> std::result::Result<(u16, Vec<u8>), ureq::Error> {
        let mut request = Request::builder().method(method).uri(format!("{}{route}", self.address));
        request = request.header(CREDENTIAL, &self.credential);
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, token.header());
        }
        // After a fork, two processes on one connection would read each other's answers.
        let agent =
            if process::id() == self.process { self.agent.clone() } else { self.agent.config().new_agent() };
        let mut response = match body {
            // So that a refusal comes before the body is sent, and not as a broken pipe.
            Some(Body { kind, bytes }) => agent.run(
                request
                    .header(header::EXPECT, "100-continue")
                    .header(header::CONTENT_TYPE, kind)
                    .body(bytes)?,
            ),
            None => agent.run(request.body(())?),
        }?;
        self.has_answered.store(true, Ordering::Relaxed);
        let answer = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        Ok((response.status().as_u16(), answer))
    }

    pub(crate) fn parse<T: DeserializeOwned>(&self, answer: &[u8]) -> Result<T> {
        serde_json::from_slice(answer).map_err(|error| self.foreign(error))
    }

    pub(crate) fn foreign(&self, cause: impl fmt::Display) -> Error {
        let message = format!("{} does not answer as a Juliet service does: {cause}", self.address);
        Error::Unreachable(Diagnostic::error(message))
    }
}
