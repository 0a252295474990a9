//! A structured result as nested lists, so that its texts keep their lines.

use maud::{Markup, html};
use serde_json::Value;

use crate::shared::text::plain;

pub(in crate::frontends::web) fn structured(value: &Value) -> Markup {
    html! {
        @match value {
            Value::Object(fields) if !fields.is_empty() => dl.fields {
                @for (name, value) in fields { dt { (plain(name)) } dd { (structured(value)) } }
            },
            Value::Array(items) if !items.is_empty() => ul.items {
                @for item in items { li { (structured(item)) } }
            },
            Value::String(text) if !text.trim().is_empty() => p.lines { (plain(text).trim_matches('\n')) },
            other => code { (other) },
        }
    }
}
