use praxis_engine::models::ApproveCommand;
use praxis_engine::{Connect, Event, Praxis, RunOptions};
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let praxis = Praxis::connect(Connect::default())?;
    let workflow = json!({ "steps": {
        "draft": { "run": "echo hello" },
        "review": { "needs": "draft", "approve": "Publish?" },
    }});
    let work = praxis.run(workflow, RunOptions::default())?;
    let gate = work.wait()?.gates.remove(0);

    let approve =
        ApproveCommand { work_order_id: work.id.clone(), step: Some(gate.step), ..Default::default() };
    let challenge = praxis.challenge(approve.clone())?;
    eprintln!("{:#?}\nPassphrase:", challenge.material);
    let passphrase = std::io::stdin().lines().next().ok_or("no passphrase")??;
    praxis.decide(approve, challenge.with_passphrase(passphrase))?;

    for event in work.events("") {
        if let Event::Entry(entry) = event? {
            eprintln!("{}", entry.text);
            if entry.type_ == "order.closed" {
                break;
            }
        }
    }
    println!("{}", work.status()?.state); // CLOSED
    Ok(())
}
