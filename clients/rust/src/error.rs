use std::{fmt, io};

use crate::models::{ErrorBodyError, ErrorCode};

pub type Result<T> = std::result::Result<T, Error>;

/// A refusal. The message names the cause and the next step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// Of a command. After `Unavailable`, send it again with this id, or ask for its receipt.
    pub request_id: Option<String>,
}

impl Error {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), request_id: None }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }
}

impl From<ErrorBodyError> for Error {
    fn from(refusal: ErrorBodyError) -> Self {
        Self::new(refusal.code, refusal.message)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Error {}
