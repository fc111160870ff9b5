//! Every command, query and result. Money and revisions are decimal strings, and times are Unix milliseconds.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::Secret;

#[allow(clippy::derivable_impls)]
mod structs {
    use super::*;
    include!("structs.rs");
}
pub use structs::*;

/// A query, and the type of its result.
pub trait Ask: Into<Query> {
    type Answer: DeserializeOwned;
}

/// A query whose result comes in pages.
pub trait Paged: Ask + Clone {
    /// The query for the page after this one, if there is one.
    fn after(self, page: &Self::Answer) -> Option<Self>;
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

macro_rules! union {
    ($union:ident: $($tag:literal $variant:ident($fields:ident),)*) => {
        #[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
        #[serde(tag = "type")]
        #[non_exhaustive]
        pub enum $union {
            $(#[serde(rename = $tag)] $variant($fields),)*
        }

        $(impl From<$fields> for $union {
            fn from(fields: $fields) -> Self {
                Self::$variant(fields)
            }
        })*
    };
}

macro_rules! commands {
    ($($variants:tt)*) => { union!(Command: $($variants)*); };
}

macro_rules! queries {
    ($($tag:literal $variant:ident($fields:ident) -> $answer:ident $(: $paged:ident)?,)*) => {
        union!(Query: $($tag $variant($fields),)*);

        $(impl Ask for $fields {
            type Answer = $answer;
        }

        $(impl $paged for $fields {
            fn after(mut self, page: &$answer) -> Option<Self> {
                self.cursor = Some(page.next_cursor.clone()?);
                Some(self)
            }
        })?)*
    };
}

include!("commands.rs");
include!("queries.rs");
