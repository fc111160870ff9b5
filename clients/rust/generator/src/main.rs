//! Reads `{schema, defaults}` and prints Rust types. scripts/client-models.ts runs it.

use serde_json::{Value, from_reader, from_value};
use typify::{TypeSpace, TypeSpacePatch, TypeSpaceSettings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut input: Value = from_reader(std::io::stdin().lock())?;
    let mut settings = TypeSpaceSettings::default();
    settings
        .with_derive("PartialEq".into())
        // The order of a workflow's keys matters.
        .with_map_type("::indexmap::IndexMap")
        .with_replacement("Secret", "Secret", std::iter::empty());
    for name in from_value::<Vec<String>>(input["defaults"].take())? {
        settings.with_patch(name, TypeSpacePatch::default().with_derive("Default"));
    }
    let mut types = TypeSpace::new(&settings);
    types.add_root_schema(from_value(input["schema"].take())?)?;
    println!("{}", types.to_stream());
    Ok(())
}
