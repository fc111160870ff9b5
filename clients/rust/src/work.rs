use std::time::{Duration, Instant};

use serde_json::Value;

use crate::json::encode;
use crate::models::{
    CancelCommand, CommandResult, PauseCommand, Query, ResumeCommand, SignalCommand, Status, StatusQuery,
    WaitQuery,
};
use crate::transport::{Request, Tries};
use crate::{CommandOptions, Events, Praxis, Result};

/// A handle on one work order.
#[derive(Clone, Debug)]
pub struct Work {
    pub(crate) praxis: Praxis,
    pub id: String,
}

impl Work {
    /// With the first page of its steps. [`Praxis::pages`] gives all.
    pub fn status(&self) -> Result<Status> {
        self.praxis.query(StatusQuery { work_order_id: self.id.clone(), ..Default::default() })
    }

    /// The status, once nothing can happen without a human or a signal.
    pub fn wait(&self) -> Result<Status> {
        self.praxis.query(self.wait_query())
    }

    /// `None` if it has not settled in time. It goes on.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<Option<Status>> {
        let (began, body) = (Instant::now(), encode(&Query::from(self.wait_query())));
        Tries::lasting(self.praxis.retries).repeat(|| {
            let left = timeout.saturating_sub(began.elapsed());
            match self.praxis.endpoint.ask(&Request::Post("/queries", &body, Some(left))) {
                Err(_) if began.elapsed() >= timeout => Ok(None),
                outcome => outcome.map(Some),
            }
        })
    }

    pub fn events(&self, cursor: &str) -> Events {
        self.praxis.events(&self.id, cursor)
    }

    pub fn pause(&self) -> Result<CommandResult> {
        self.praxis.command(PauseCommand { work_order_id: self.id.clone(), ..Default::default() })
    }

    /// A home also gets the variables that the work order borrows.
    pub fn resume(&self) -> Result<CommandResult> {
        let options = CommandOptions { credentials: self.praxis.lend_to(&self.id)?, ..Default::default() };
        self.praxis
            .command_with(ResumeCommand { work_order_id: self.id.clone(), ..Default::default() }, options)
    }

    pub fn cancel(&self) -> Result<CommandResult> {
        self.praxis.command(CancelCommand { work_order_id: self.id.clone(), ..Default::default() })
    }

    pub fn signal(&self, name: &str, data: Option<Value>) -> Result<CommandResult> {
        self.praxis.command(SignalCommand { work_order_id: self.id.clone(), name: name.into(), data })
    }

    fn wait_query(&self) -> WaitQuery {
        WaitQuery { work_order_id: self.id.clone(), ..Default::default() }
    }
}
