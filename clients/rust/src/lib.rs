//! A typed, blocking client for the Praxis workflow engine.
//!
//! Begin with [`Praxis::home`] or [`Praxis::url`]. Commands, queries and their results are in [`models`].

mod client;
mod endpoint;
mod error;
mod json;
pub mod models;
mod options;
mod secret;
#[cfg(unix)]
mod socket;
mod streams;
mod transport;
mod work;

pub use client::Praxis;
pub use error::{Error, Result};
pub use models::ErrorCode;
pub use options::{CommandOptions, Connect, Credentials, RunOptions, Workflow};
pub use secret::Secret;
pub use streams::{Download, Event, Events};
pub use work::Work;
