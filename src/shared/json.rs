//! JSON from outside.

use std::collections::HashSet;
use std::fmt;

use serde::de::{
    Deserialize, DeserializeOwned, Deserializer, Error, MapAccess, SeqAccess, Visitor,
};

/// Refuses an object that repeats a key, of which a parser would keep only the last value.
pub(crate) fn parse_unambiguous<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str::<UniqueKeys>(text)?;
    serde_json::from_str(text)
}

pub(crate) fn repeats_a_key(text: &str) -> bool {
    serde_json::from_str::<UniqueKeys>(text).is_err_and(|error| error.is_data())
}

struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($ty:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $ty)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some(key) = entries.next_key::<String>()? {
            if !keys.insert(key) {
                return Err(A::Error::custom("an object repeats a key"));
            }
            entries.next_value::<Self>()?;
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::parse_unambiguous;

    #[test]
    fn a_key_may_come_again_only_in_another_object() {
        for text in [r#"{"a": 1, "a": 1}"#, r#"[{"b": {"a": 1, "\u0061": 2}}]"#] {
            let error = parse_unambiguous::<Value>(text).unwrap_err().to_string();
            assert!(error.contains("repeats a key at line 1"), "{error}");
        }
        let text = r#"{"a": {"a": [{"a": -1.5}, {"a": null}]}, "A": true, "b": "a"}"#;
        assert_eq!(parse_unambiguous::<Value>(text).unwrap(), text.parse::<Value>().unwrap());
    }
}
