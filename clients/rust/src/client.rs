use std::env;
use std::path::{self, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::endpoint::Endpoint;
use crate::json::encode;
use crate::models::{
    Ask, Capabilities, Challenge, Command, CommandResult, Paged, PrepareQuery, Proof, Query, ReceiptQuery,
    StartCommand, StatusQuery,
};
use crate::transport::{Request, Tries};
use crate::{
    CommandOptions, Connect, Credentials, Download, Error, Events, Result, RunOptions, Secret, Work, Workflow,
};

const VERSIONS: [(&str, &str); 2] = [("protocol", "aiws-engine/1"), ("schemaVersion", "praxis-1")];
const INHERITED: [&str; 9] =
    ["PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ"];

/// A connection. It is cheap to clone, and threads may share it.
#[derive(Clone, Debug)]
pub struct Praxis {
    pub(crate) endpoint: Endpoint,
    pub(crate) retries: u32,
}

#[derive(Serialize)]
struct CommandRequest<'a> {
    command: &'a Command,
    #[serde(flatten)]
    options: &'a CommandOptions,
}

impl Praxis {
    /// Connects to the running coordinator of a home.
    pub fn home(folder: impl Into<PathBuf>) -> Result<Self> {
        Self::connect(Connect { home: Some(folder.into()), ..Default::default() })
    }

    pub fn url(url: impl Into<String>, token: impl Into<Secret>) -> Result<Self> {
        Self::connect(Connect { url: Some(url.into()), token: Some(token.into()), ..Default::default() })
    }

    pub fn connect(options: Connect) -> Result<Self> {
        let impatient = Self { endpoint: Endpoint::new(&options)?, retries: options.retries.min(1) };
        impatient.capabilities(&options.requires.iter().map(String::as_str).collect::<Vec<_>>())?;
        Ok(Self { retries: options.retries, ..impatient })
    }

    /// What the server speaks, or `Unsupported` if that is not all that is required.
    pub fn capabilities(&self, requires: &[&str]) -> Result<Capabilities> {
        let features = requires.join(",");
        let mut search = VERSIONS.to_vec();
        search.extend((!requires.is_empty()).then_some(("requires", &*features)));
        Tries::new(self.retries).repeat(|| self.endpoint.ask(&Request::Get("/capabilities", &search)))
    }

    /// Starts a file, a name or a document.
    pub fn run(&self, workflow: impl Into<Workflow>, options: RunOptions) -> Result<Work> {
        let inputs =
            if options.inputs.is_null() { Map::new() } else { object(options.inputs, "the inputs")? };
        let cwd = match options.cwd {
            Some(folder) if self.endpoint.home.is_none() => folder,
            folder => path::absolute(folder.unwrap_or(".".into()))
                .map_err(|cause| Error::invalid(format!("Give an existing folder as cwd ({cause}).")))?,
        };
        let (file, document) = match workflow.into() {
            Workflow::File(file) => (Some(file), None),
            Workflow::Document(document) => (None, Some(object(document, "the workflow")?)),
        };
        let cwd = cwd.to_string_lossy().into();
        let mut prepared = self.query(PrepareQuery { cwd, file, document, inputs: Some(inputs.clone()) })?;
        prepared.origin.env = self.lend(&INHERITED).or(prepared.origin.env);
        let credentials = options.credentials.or_else(|| self.lend(&prepared.credentials));
        let start = StartCommand {
            definition: prepared.definition,
            origin: prepared.origin,
            inputs,
            ..Default::default()
        };
        let options = CommandOptions { request_id: options.request_id, credentials, ..Default::default() };
        Ok(self.work(self.command_with(start, options)?.work_order_id.unwrap_or_default()))
    }

    pub fn work(&self, work_order_id: impl Into<String>) -> Work {
        Work { praxis: self.clone(), id: work_order_id.into() }
    }

    /// Answers any query, with the result of its type.
    pub fn query<Q: Ask>(&self, query: Q) -> Result<Q::Answer> {
        let query: Query = query.into();
        let tries = if matches!(query, Query::Wait(_)) { Tries::lasting } else { Tries::new };
        self.post("/queries", &query, tries(self.retries))
    }

    /// Every page of a query's result. A page may be empty and still have a next one.
    pub fn pages<Q: Paged>(&self, query: Q) -> impl Iterator<Item = Result<Q::Answer>> {
        let mut next = Some(query);
        std::iter::from_fn(move || {
            let query = next.take()?;
            Some(self.query(query.clone()).inspect(|page| next = query.after(page)))
        })
    }

    /// Applies a command once.
    pub fn command(&self, command: impl Into<Command>) -> Result<CommandResult> {
        self.command_with(command, CommandOptions::default())
    }

    pub fn command_with(
        &self,
        command: impl Into<Command>,
        mut options: CommandOptions,
    ) -> Result<CommandResult> {
        let command = command.into();
        options.request_id.get_or_insert_with(|| uuid::Uuid::new_v4().to_string());
        // A stop leaves no receipt, so a second one could end the next coordinator.
        let retries = if matches!(command, Command::Stop(_)) { 0 } else { self.retries };
        self.post("/commands", &CommandRequest { command: &command, options: &options }, Tries::new(retries))
            .map_err(|error| Error { request_id: options.request_id, ..error })
    }

    /// The result of one of this caller's commands, if it was applied.
    pub fn receipt(&self, request_id: &str) -> Result<Option<CommandResult>> {
        Ok(self.query(ReceiptQuery { request_id: request_id.into() })?.result)
    }

    /// What a human must see in order to decide `command`. Show its `material`, then call [`Self::decide`].
    pub fn challenge(&self, command: impl Into<Command>) -> Result<Challenge> {
        self.post("/approval-challenges", &json!({ "command": command.into() }), Tries::new(self.retries))
    }

    /// Sends a human's decision. A home also gets the variables that the work order borrows.
    pub fn decide(&self, command: impl Into<Command>, proof: Proof) -> Result<CommandResult> {
        let command = command.into();
        let credentials = json!(command)["workOrderId"].as_str().map_or(Ok(None), |id| self.lend_to(id))?;
        self.command_with(command, CommandOptions { proof: Some(proof), credentials, ..Default::default() })
    }

    /// The history after `cursor` (`""` for all, `"now"` for none), then all that happens, with no gap.
    pub fn events(&self, work_order_id: &str, cursor: &str) -> Events {
        Events::new(self, work_order_id, cursor)
    }

    /// The bytes of an artifact or a stored output.
    pub fn artifact(&self, digest: &str) -> Result<Download> {
        Download::open(self, "/artifacts", digest, 0)
    }

    /// What an attempt has printed so far, from byte `offset` on.
    pub fn log(&self, attempt_id: &str, offset: u64) -> Result<Download> {
        Download::open(self, "/logs", attempt_id, offset)
    }

    /// Sending the same bytes again is safe: queries change nothing, and commands carry their id.
    fn post<Answer: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
        mut tries: Tries,
    ) -> Result<Answer> {
        let body = encode(body);
        tries.repeat(|| self.endpoint.ask(&Request::Post(path, &body, None)))
    }

    /// The server chooses the names, so only a home's own coordinator gets the values.
    fn lend<Text, Variables>(&self, names: &[impl AsRef<str>]) -> Option<Variables>
    where
        Text: From<String>,
        Variables: FromIterator<(String, Text)>,
    {
        let variable = |name: &str| Some((name.into(), env::var(name).ok()?.into()));
        self.endpoint
            .home
            .is_some()
            .then(|| names.iter().filter_map(|name| variable(name.as_ref())).collect())
    }

    pub(crate) fn lend_to(&self, work_order_id: &str) -> Result<Option<Credentials>> {
        if self.endpoint.home.is_none() {
            return Ok(None);
        }
        let query = StatusQuery { work_order_id: work_order_id.into(), limit: Some(1), ..Default::default() };
        Ok(self.lend(&self.query(query)?.credentials))
    }
}

fn object(value: Value, what: &str) -> Result<Map<String, Value>> {
    match value {
        Value::Object(fields) => Ok(fields),
        _ => Err(Error::invalid(format!("Give {what} as a JSON object."))),
    }
}

impl Challenge {
    /// For [`Praxis::decide`]. Set its `user` where that is neither the caller nor the only one.
    pub fn with_passphrase(&self, passphrase: impl Into<Secret>) -> Proof {
        Proof {
            challenge_id: self.challenge_id.clone(),
            passphrase: Some(passphrase.into()),
            ..Default::default()
        }
    }

    /// With the `session` of a decision's result, which lasts five minutes.
    pub fn with_session(&self, session: Secret) -> Proof {
        Proof { challenge_id: self.challenge_id.clone(), session: Some(session), ..Default::default() }
    }
}
