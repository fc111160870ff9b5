//! Replies that take their time, and go on from where a connection was lost.

use std::io::{self, BufRead, Read};

use serde::Deserialize;

use crate::endpoint::Endpoint;
use crate::json::decode;
use crate::models::{Activity, ErrorBodyError, HistoryEntry};
use crate::transport::{Reply, Request, Tries};
use crate::{Praxis, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Journaled, so its cursor leads on from it.
    Entry(HistoryEntry),
    /// What a step is doing. It is not sent again.
    Activity(Activity),
}

#[derive(Deserialize)]
struct Message {
    entry: Option<HistoryEntry>,
    activity: Option<Activity>,
    error: Option<ErrorBodyError>,
}

/// A work order's events. They end only with an error.
pub struct Events {
    endpoint: Endpoint,
    work_order_id: String,
    cursor: String,
    reply: Option<Reply>,
    tries: Option<Tries>,
}

impl Events {
    pub(crate) fn new(praxis: &Praxis, work_order_id: &str, cursor: &str) -> Self {
        Self {
            endpoint: praxis.endpoint.clone(),
            work_order_id: work_order_id.into(),
            cursor: cursor.into(),
            reply: None,
            tries: Some(Tries::lasting(praxis.retries)),
        }
    }

    fn receive(&mut self) -> Result<Event> {
        let search = [("workOrderId", &*self.work_order_id), ("cursor", &self.cursor)];
        let open = || self.endpoint.open(&Request::Get("/events", &search));
        let mut reply = self.reply.take().map_or_else(open, Ok)?;
        loop {
            let (id, data) = read_event(&mut reply).map_err(|cause| self.endpoint.lost(cause))?;
            let message: Message = decode(if data.is_empty() { "{}".into() } else { data.into() })?;
            if let Some(refusal) = message.error {
                return Err(refusal.into());
            }
            if !id.is_empty() {
                self.cursor = id;
            }
            if let Some(event) = message.entry.map(Event::Entry).or(message.activity.map(Event::Activity)) {
                self.reply = Some(reply);
                return Ok(event);
            }
        }
    }
}

impl Iterator for Events {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut tries = self.tries.take()?;
        let event = tries.repeat(|| self.receive());
        tries.progressed();
        self.tries = event.is_ok().then_some(tries);
        Some(event)
    }
}

/// The id and the data of the next whole event.
fn read_event(reply: &mut Reply) -> io::Result<(String, String)> {
    let (mut id, mut data) = (String::new(), String::new());
    for line in reply.lines() {
        let line = line?;
        match line.split_once(':') {
            Some(("id", value)) => id = value.strip_prefix(' ').unwrap_or(value).into(),
            Some(("data", value)) => data.push_str(value),
            None if line.is_empty() => return Ok((id, data)),
            _ => {}
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

/// The bytes of an artifact or a log.
pub struct Download {
    endpoint: Endpoint,
    retries: u32,
    path: String,
    offset: u64,
    reply: Option<Reply>,
}

impl Download {
    pub(crate) fn open(praxis: &Praxis, folder: &str, name: &str, offset: u64) -> Result<Self> {
        let name = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
        let (endpoint, retries) = (praxis.endpoint.clone(), praxis.retries);
        let mut download = Self { endpoint, retries, path: format!("{folder}/{name}"), offset, reply: None };
        download.reply = Some(Tries::new(retries).repeat(|| download.resume())?);
        Ok(download)
    }

    fn resume(&self) -> Result<Reply> {
        self.endpoint.open(&Request::Get(&self.path, &[("offset", &self.offset.to_string())]))
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(Tries::new(self.retries).repeat(|| {
            let mut reply = self.reply.take().map_or_else(|| self.resume(), Ok)?;
            let amount = reply.read(buffer).map_err(|cause| self.endpoint.lost(cause))?;
            self.offset += amount as u64;
            self.reply = Some(reply);
            Ok(amount)
        })?)
    }
}
