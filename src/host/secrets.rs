//! The secrets in `wf`'s environment and in `.env` files, and keeping them out of what it stores.

use std::borrow::Cow;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, PoisonError, RwLock};

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Holds the key with which an agent step reaches its run.
pub(crate) const KEY_VARIABLE: &str = "WF_KEY";

/// Words in a variable's name.
const SECRET_WORDS: [&str; 4] = ["PASS", "KEY", "PAT", "PWD"];
/// These also count at the end of a word, as in `PGPASSWORD`.
const ENDINGS: [&str; 8] =
    ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS"];

pub(crate) static SECRETS: LazyLock<KnownSecrets> = LazyLock::new(|| {
    let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let variables: Vec<_> = std::env::vars_os().map(|(name, it)| (text(name), text(it))).collect();
    KnownSecrets(RwLock::new((Box::leak(Secrets::among(&variables).into()), variables)))
});

type Variable = (String, String);

/// The secrets that this process knows by now, with the variables that they were found among.
pub(crate) struct KnownSecrets(RwLock<(&'static Secrets, Vec<Variable>)>);

impl KnownSecrets {
    pub fn learn(&self, mut more: Vec<Variable>) {
        let (secrets, variables) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        more.retain(|variable| !variables.contains(variable));
        if !more.is_empty() {
            variables.extend(more);
            // Streams that are being masked still borrow the earlier set.
            *secrets = Box::leak(Secrets::among(variables).into());
        }
    }
}

impl Deref for KnownSecrets {
    type Target = Secrets;

    fn deref(&self) -> &Secrets {
        self.0.read().unwrap_or_else(PoisonError::into_inner).0
    }
}

pub(crate) struct Secrets {
    /// Each spelling of a secret with its variable's name, longest first.
    spellings: Vec<(String, String)>,
    pattern: Option<Regex>,
}

impl Secrets {
    fn among(variables: &[(String, String)]) -> Secrets {
        let lists = |list: &str, name: &str| {
            let mut lists = variables.iter().filter(|(key, _)| key == list);
            lists.any(|(_, names)| names.split(',').any(|it| it.trim() == name))
        };
        let mut spellings = Vec::new();
        for (name, value) in variables.iter().filter(|(name, _)| !lists("WF_NOT_SECRETS", name)) {
            let value = value.trim();
            let is_named = name.to_uppercase().split('_').any(|word| {
                SECRET_WORDS.contains(&word) || ENDINGS.iter().any(|it| word.ends_with(it))
            });
            let secret = match lists("WF_SECRETS", name) || (is_named && is_unguessable(value)) {
                true => Some(value),
                false => url_password(value).filter(|password| is_unguessable(password)),
            };
            for secret in secret.into_iter().filter(|it| !it.is_empty() && name != KEY_VARIABLE) {
                let json = serde_json::Value::from(secret).to_string();
                let label: String =
                    name.chars().filter(|c| c.is_alphanumeric() || *c == '_').collect();
                let forms = [secret, &json[1..json.len() - 1]];
                spellings.extend(forms.map(|it| (it.to_owned(), label.clone())));
            }
        }
        spellings.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        spellings.dedup();
        let literals: Vec<String> =
            spellings.iter().map(|(spelling, _)| regex::escape(spelling)).collect();
        let pattern = (!literals.is_empty()).then(|| {
            let pattern = RegexBuilder::new(&literals.join("|")).size_limit(usize::MAX).build();
            pattern.expect("escaped text is a valid pattern")
        });
        Secrets { spellings, pattern }
    }

    /// The name of a variable whose secret the text holds.
    pub fn found_in(&self, text: &str) -> Option<&str> {
        self.pattern.as_ref()?.find(text.as_bytes()).map(|found| self.name_of(found.as_bytes()))
    }

    /// The same for a secret that a file holds now, and did not hold before.
    pub fn added(&self, before: &[u8], now: &[u8]) -> Option<&str> {
        let pattern = self.pattern.as_ref()?;
        let is_new =
            |secret: &&[u8]| pattern.find_iter(before).all(|old| old.as_bytes() != *secret);
        pattern.find_iter(now).map(|found| found.as_bytes()).find(is_new).map(|it| self.name_of(it))
    }

    /// The variables that hold them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(|(_, name)| name.as_str())
    }

    pub fn is_empty(&self) -> bool {
        self.pattern.is_none()
    }

    pub fn mask_bytes<'b>(&self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        let label = |found: &Captures<'_>| format!("[secret:{}]", self.name_of(&found[0]));
        self.pattern.as_ref().map_or(bytes.into(), |pattern| pattern.replace_all(bytes, label))
    }

    pub fn mask(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask_bytes(text.as_bytes())).into_owned()
    }

    /// Masks every text inside a value.
    pub fn mask_within<T: Serialize + DeserializeOwned>(&self, value: T) -> serde_json::Result<T> {
        if self.pattern.is_none() {
            return Ok(value);
        }
        let plain = serde_json::to_value(&value)?;
        let masked = self.mask_json(plain.clone());
        if masked == plain { Ok(value) } else { serde_json::from_value(masked) }
    }

    pub fn mask_json(&self, json: serde_json::Value) -> serde_json::Value {
        use serde_json::Value::{Array, Object, String};
        match json {
            String(text) => self.mask(&text).into(),
            Array(items) => items.into_iter().map(|item| self.mask_json(item)).collect(),
            Object(fields) => {
                fields.into_iter().map(|(key, it)| (self.mask(&key), self.mask_json(it))).collect()
            }
            other => other,
        }
    }

    /// How much of the start of a stream can be masked now, with no secret cut in two.
    pub fn maskable_len(&self, bytes: &[u8]) -> usize {
        let Some(pattern) = &self.pattern else { return bytes.len() };
        let longest = self.spellings.first().map_or(0, |(spelling, _)| spelling.len());
        let may_continue = |start: &usize| {
            let end = &bytes[*start..];
            let mut secrets = self.spellings.iter().map(|(spelling, _)| spelling.as_bytes());
            secrets.any(|secret| secret.len() > end.len() && secret.starts_with(end))
        };
        let mut starts = bytes.len().saturating_sub(longest)..bytes.len();
        let Some(open) = starts.find(may_continue) else { return bytes.len() };
        let across = pattern.find_iter(bytes).find(|found| found.range().contains(&open));
        across.map_or(open, |found| found.start())
    }

    fn name_of(&self, secret: &[u8]) -> &str {
        let known = self.spellings.iter().find(|(spelling, _)| spelling.as_bytes() == secret);
        known.map_or("", |(_, name)| name)
    }
}

/// Masking a path or a word such as `postgres` would garble ordinary text.
fn is_unguessable(value: &str) -> bool {
    let is_mixed =
        value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
    !is_path(value) && value.len() >= if is_mixed { 8 } else { 16 }
}

/// A key in Base64 may start with a slash too.
fn is_path(value: &str) -> bool {
    let top = || Path::new(value).iter().take(2).collect::<PathBuf>();
    value.starts_with("~/")
        || value.starts_with('/')
            && (!value.contains(char::is_uppercase) || value.contains('.') || top().exists())
}

fn url_password(value: &str) -> Option<&str> {
    let authority = value.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(variables: &[(&str, &str)]) -> Secrets {
        let owned = variables.iter().map(|&(name, value)| (name.into(), value.into()));
        Secrets::among(&owned.collect::<Vec<_>>())
    }

    #[test]
    fn a_secret_is_known_by_its_name_and_its_looks_unless_the_user_says() {
        let known = secrets(&[
            ("api_key", "abc12345"),
            ("DATABASE_URL", "postgres://app:s3cr3t-pw@db/app"),
            ("DB_PASSWORD", "postgres"),
            ("SSH_KEY", "/home/me/.ssh/id_ed25519"),
            ("PGPASSWORD", "pg123456"),
            ("MYSQL_PWD", "my123456"),
            ("AWS_SECRET_ACCESS_KEY", "/Sample0/KEY"),
            ("MONKEY", "banana123"),
            ("CACHE_KEY", "linux-x86-64"),
            ("PIN", "0451"),
            ("WF_SECRETS", "PIN"),
            ("WF_NOT_SECRETS", "OTHER, CACHE_KEY"),
        ]);
        assert_eq!(
            known.mask("abc12345 s3cr3t-pw 0451"),
            "[secret:api_key] [secret:DATABASE_URL] [secret:PIN]"
        );
        assert!(["pg123456", "my123456", "/Sample0/KEY"].iter().all(|it| known.mask(it) != *it));
        let plain = "postgres /home/me/.ssh/id_ed25519 banana123 linux-x86-64";
        assert_eq!(known.mask(plain), plain);
    }

    #[test]
    fn a_stream_is_masked_alike_wherever_it_is_cut() {
        let known = secrets(&[
            ("A_TOKEN", "a1b2a1b2"),
            ("B_TOKEN", "a1b2a1b2c3"),
            ("C_KEY", "x9\n\"quoted\""),
        ]);
        let text = "a1b2a1b2a1b2c3 a1b2a1b2c3 x9\n\"quoted\" x9\\n\\\"quoted\\\" a1b2";
        let whole = known.mask(text);
        assert_eq!(
            whole,
            "[secret:A_TOKEN]a1b2c3 [secret:B_TOKEN] [secret:C_KEY] [secret:C_KEY] a1b2"
        );
        assert_eq!(&text[known.maskable_len(text.as_bytes())..], "a1b2");
        for cut in 0..text.len() {
            let (first, rest) = text.split_at(known.maskable_len(&text.as_bytes()[..cut]));
            assert_eq!(known.mask(first) + &known.mask(rest), whole, "cut at {cut}");
        }
    }
}
