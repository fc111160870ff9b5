//! HTTP, and sending again what may not have arrived.

use std::fmt::Display;
use std::io::{BufReader, Read};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustls::CertificateError;
use serde::de::DeserializeOwned;
use ureq::BodyReader;

use crate::endpoint::Endpoint;
use crate::json::decode;
use crate::models::ErrorBody;
use crate::{Error, ErrorCode, Result};

/// Longer than a connection may take to come about.
const LASTING: Duration = Duration::from_secs(15);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub type Reply = BufReader<BodyReader<'static>>;

pub enum Request<'a> {
    Get(&'a str, &'a [(&'a str, &'a str)]),
    /// With the time after which to give up, if there is one.
    Post(&'a str, &'a [u8], Option<Duration>),
}

impl Endpoint {
    /// One try.
    pub fn open(&self, request: &Request) -> Result<Reply> {
        let authorization = self.authorization.expose();
        let sent = match *request {
            Request::Get(path, search) => (self.agent.get(format!("{}{path}", self.base)))
                .header("authorization", authorization)
                .query_pairs(search.iter().copied())
                .call(),
            Request::Post(path, body, timeout) => (self.agent.post(format!("{}{path}", self.base)))
                .header("authorization", authorization)
                .content_type("application/json")
                .config()
                .timeout_global(timeout)
                .build()
                .send(body),
        };
        let response = sent.map_err(|cause| self.failure(cause))?;
        let status = response.status();
        let reply = BufReader::new(response.into_body().into_reader());
        if status == 200 {
            return Ok(reply);
        }
        Err(match decode::<ErrorBody>(self.read(reply)?) {
            Ok(body) => body.error.into(),
            Err(_) => {
                let (code, advice) = match status.as_u16() {
                    413 => (ErrorCode::TooLarge, "Raise the proxy's limit on the size of a request."),
                    500..600 => (ErrorCode::Unavailable, &*self.advice),
                    _ => (ErrorCode::Unsupported, "Check the URL, or upgrade."),
                };
                Error::new(
                    code,
                    format!("Something other than Praxis answered, with HTTP {status}. {advice}"),
                )
            }
        })
    }

    pub fn ask<Answer: DeserializeOwned>(&self, request: &Request) -> Result<Answer> {
        decode(self.read(self.open(request)?)?)
    }

    pub fn lost(&self, cause: impl Display) -> Error {
        Error::new(ErrorCode::Unavailable, format!("No reply came ({cause}). {}", self.advice))
    }

    fn read(&self, mut reply: Reply) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reply.read_to_end(&mut bytes).map_err(|cause| self.lost(cause))?;
        Ok(bytes)
    }

    fn failure(&self, cause: ureq::Error) -> Error {
        let tls = match &cause {
            ureq::Error::Rustls(error) => Some(error),
            ureq::Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref()),
            _ => None,
        };
        let Some(rustls::Error::InvalidCertificate(fault)) = tls else { return self.lost(cause) };
        let advice = match fault {
            CertificateError::UnknownIssuer | CertificateError::BadSignature => "Give its authority as ca.",
            // What "openssl req -x509" makes by default. rustls has no variant for it.
            _ if fault.to_string().contains("CaUsedAsEndEntity") => {
                "The server needs one made with CA:FALSE."
            }
            _ => "Check the URL, and the certificate's names and dates.",
        };
        Error::invalid(format!("The server's certificate is not trusted ({fault}). {advice}"))
    }
}

/// Counts failures in a row, pauses after each, and gives back the one that is too many.
#[derive(Debug)]
pub struct Tries {
    retries: u32,
    failures: u32,
    /// Of a wait or a stream, which may outlive any number of coordinators.
    began: Option<Instant>,
}

impl Tries {
    pub fn new(retries: u32) -> Self {
        Self { retries, failures: 0, began: None }
    }

    pub fn lasting(retries: u32) -> Self {
        Self { began: Some(Instant::now()), ..Self::new(retries) }
    }

    pub fn progressed(&mut self) {
        self.failures = 0;
    }

    pub fn failed(&mut self, error: Error) -> Result<()> {
        if self.began.is_some_and(|began| began.elapsed() > LASTING) {
            self.progressed();
        }
        let is_passing = error.code == ErrorCode::Unavailable
            || (error.code == ErrorCode::SlowReader && self.began.is_some());
        if !is_passing || self.failures >= self.retries {
            return Err(error);
        }
        sleep(LONGEST_PAUSE.min(FIRST_PAUSE * (1 << self.failures.min(16))));
        self.failures += 1;
        self.began = self.began.map(|_| Instant::now());
        Ok(())
    }

    pub fn repeat<Outcome>(&mut self, mut attempt: impl FnMut() -> Result<Outcome>) -> Result<Outcome> {
        loop {
            match attempt() {
                Ok(outcome) => return Ok(outcome),
                Err(error) => self.failed(error)?,
            }
        }
    }
}
