//! What is particular to Rust. test/clients has the vectors and the scenario that all clients share.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use praxis_engine::models::{Challenge, CommandResult, PauseCommand};
use praxis_engine::{CommandOptions, Connect, ErrorCode, Praxis, RunOptions};
use serde_json::json;

/// A server that answers the negotiation. Then it stays silent while the listener lives.
fn connected() -> (Praxis, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        let body = r#"{"protocol":"aiws-engine/1","schemaVersion":"praxis-1","features":[]}"#;
        write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}").unwrap();
        listener
    });
    let options = Connect { url: Some(url), token: Some("hush".into()), retries: 0, ..Default::default() };
    (Praxis::connect(options).unwrap(), server.join().unwrap())
}

#[test]
fn debug_shows_no_secret() {
    let (praxis, _listener) = connected();
    let result: CommandResult =
        serde_json::from_value(json!({ "message": "Done.", "session": "hush", "secret": "hush" })).unwrap();
    let options = CommandOptions {
        proof: Some(Challenge::default().with_passphrase("hush")),
        credentials: Some([("KEY".into(), "hush".into())].into()),
        ..Default::default()
    };
    let connect = Connect { token: Some("hush".into()), ..Default::default() };
    let shown = format!("{:?}", (praxis.work("w"), &result, options, connect));
    assert!(shown.contains("KEY") && !shown.contains("hush"), "{shown}");
    assert_eq!(result.secret.unwrap().expose(), "hush");
}

#[test]
fn a_wait_can_time_out() {
    let (praxis, _listener) = connected();
    for timeout in [Duration::ZERO, Duration::from_millis(20)] {
        assert_eq!(praxis.work("w").wait_timeout(timeout), Ok(None));
    }
}

#[test]
fn a_command_without_a_reply_names_its_request() {
    let (praxis, listener) = connected();
    let hang_up = thread::spawn(move || drop(listener.accept()));
    let error = praxis.command(PauseCommand::default()).unwrap_err();
    assert_eq!((error.code, error.request_id.map(|id| id.len())), (ErrorCode::Unavailable, Some(36)));
    hang_up.join().unwrap();
}

#[test]
fn bad_input_is_refused_without_being_repeated() {
    let (praxis, listener) = connected();
    let address = listener.local_addr().unwrap();
    let errors = [
        Praxis::url(format!("http://user:hush@{address}"), "token").unwrap_err(),
        Praxis::url(format!("http://{address}?hush"), "token").unwrap_err(),
        Praxis::url(address.to_string(), "token").unwrap_err(),
        Praxis::url(format!("http://{address}"), "hush\r\nx: y").unwrap_err(),
        Praxis::connect(Connect { url: Some(format!("http://{address}")), ..Default::default() })
            .unwrap_err(),
        praxis.run(json!([]), RunOptions::default()).unwrap_err(),
        praxis.run("fix", RunOptions { inputs: json!("hush"), ..Default::default() }).unwrap_err(),
    ];
    for error in errors {
        assert!(error.code == ErrorCode::InvalidInput && !error.message.contains("hush"), "{error}");
    }
}
