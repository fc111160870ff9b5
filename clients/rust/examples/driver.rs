//! Makes the calls that test/clients sends as JSON lines, and prints their outcomes.

use std::io::{Read, stdin};

use praxis_engine::models::*;
use praxis_engine::{
    CommandOptions, Connect, Download, Error, Event, Events, Praxis, Result, RunOptions, Workflow,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

macro_rules! queries {
    ($($tag:literal $variant:ident($fields:ident) -> $answer:ident $(: $paged:ident)?,)*) => {
        fn answer(praxis: &Praxis, query: Query) -> Result<Value> {
            match query {
                $(Query::$variant(fields) => Ok(json!(praxis.query(fields)?)),)*
                _ => unreachable!(),
            }
        }
    };
}
include!("../src/models/queries.rs");

struct Call(Value);

impl Call {
    fn get<T: DeserializeOwned>(&self, name: &str) -> T {
        serde_json::from_value(self.0[name].clone()).expect(name)
    }

    fn text(&self, name: &str) -> &str {
        self.0[name].as_str().expect(name)
    }
}

fn hex(mut download: Download) -> Result<Value> {
    let mut bytes = Vec::new();
    download.read_to_end(&mut bytes).map_err(|error| error.downcast::<Error>().unwrap())?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into())
}

fn connect(call: &Call) -> Result<Praxis> {
    Praxis::connect(Connect {
        url: call.get("url"),
        token: call.get("token"),
        ca: call.get("ca"),
        home: call.get("home"),
        requires: Vec::new(),
        retries: call.get::<Option<u32>>("retries").unwrap_or(Connect::default().retries),
    })
}

fn make(praxis: &Praxis, events: &mut Option<Events>, call: &Call) -> Result<Value> {
    Ok(match call.text("call") {
        "capabilities" => {
            let requires: Vec<String> = call.get("requires");
            json!(praxis.capabilities(&requires.iter().map(String::as_str).collect::<Vec<_>>())?)
        }
        "query" => answer(praxis, call.get("query"))?,
        "history" => {
            let query = HistoryQuery {
                work_order_id: call.get("workOrderId"),
                limit: call.get("limit"),
                cursor: None,
            };
            json!(praxis.pages(query).collect::<Result<Vec<_>>>()?)
        }
        "command" => {
            let options = CommandOptions {
                request_id: call.get("requestId"),
                expected_revision: call.get("expectedRevision"),
                proof: call.get("proof"),
                credentials: call.get("credentials"),
            };
            json!(praxis.command_with(call.get::<Command>("command"), options)?)
        }
        "receipt" => json!(praxis.receipt(call.text("requestId"))?),
        "challenge" => json!(praxis.challenge(call.get::<Command>("command"))?),
        "decide" => {
            let challenge: Challenge = call.get("challenge");
            let proof = match call.get("session") {
                Some(session) => challenge.with_session(session),
                None => challenge.with_passphrase(call.text("passphrase")),
            };
            json!(praxis.decide(call.get::<Command>("command"), proof)?)
        }
        "run" => {
            let workflow = match call.get("workflow") {
                Value::String(file) => Workflow::File(file),
                document => Workflow::Document(document),
            };
            let (inputs, cwd, request_id) = (call.get("inputs"), call.get("cwd"), call.get("requestId"));
            json!(praxis.run(workflow, RunOptions { inputs, cwd, request_id, ..Default::default() })?.id)
        }
        "wait" => json!(praxis.work(call.text("workOrderId")).wait()?),
        "resume" => json!(praxis.work(call.text("workOrderId")).resume()?),
        "watch" => {
            *events = Some(praxis.events(call.text("workOrderId"), call.text("cursor")));
            Value::Null
        }
        "next" => match events.as_mut().unwrap().next().unwrap()? {
            Event::Entry(entry) => json!({ "entry": entry }),
            Event::Activity(activity) => json!({ "activity": activity }),
        },
        "artifact" => hex(praxis.artifact(call.text("digest"))?)?,
        "log" => hex(praxis.log(call.text("attemptId"), call.get("offset"))?)?,
        name => panic!("There is no call {name}."),
    })
}

fn main() {
    let (mut praxis, mut events) = (None, None);
    for line in stdin().lines() {
        let call = Call(serde_json::from_str(&line.unwrap()).unwrap());
        let outcome = if call.text("call") == "connect" {
            connect(&call).map(|connected| praxis = Some(connected)).map(|()| Value::Null)
        } else {
            make(praxis.as_ref().unwrap(), &mut events, &call)
        };
        match outcome {
            Ok(value) => println!("{}", json!({ "ok": value })),
            Err(error) => {
                println!("{}", json!({ "error": { "code": error.code, "message": error.message } }))
            }
        }
    }
}
