//! Reads what `gh api --include` printed, and tells the kinds of trouble apart.

use serde::Deserialize;
use serde_json::Value;

use crate::host::forge::{ForgeError, Result};
use crate::host::process::{Exit, Finished};
use crate::shared::text::one_line;

/// See `gh help exit-codes`. Some versions send the request with no token instead.
const NEEDS_LOGIN: Exit = Exit::Code(4);

/// Fields that only add detail, and that some tokens may not read.
const OPTIONAL: [&str; 6] =
    ["annotations", "app", "workflowRun", "branchProtectionRule", "refUpdateRule", "rules"];

const CHECKS: [&str; 2] = ["statusCheckRollup", "checkSuites"];

/// The words of trouble that passes, and that has no type of its own.
const PASSING: [&str; 5] = [
    "something went wrong",
    "submitted too quickly",
    "rate limit",
    "timeout on",
    "request in time",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    data: Value,
    errors: Vec<GraphqlError>,
    /// Comes with an HTTP error.
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GraphqlError {
    #[serde(rename = "type")]
    kind: String,
    message: String,
    path: Vec<Value>,
}

/// The `data` of a GraphQL reply from `host`.
pub(super) fn data(gh: &Finished, host: &str) -> Result<Value> {
    if gh.exit == NEEDS_LOGIN {
        return Err(login(host, "`gh` has no login"));
    }
    let Some((status, text)) = status_and_body(&gh.stdout.text) else {
        return Err(no_reply(gh, host));
    };
    let body = serde_json::from_str::<Body>(text);
    if status != 200 {
        return Err(http_error(status, &body.unwrap_or_default().message, host));
    }
    let Ok(body) = body else {
        return Err(match gh.exit {
            Exit::Code(0) if !text.is_empty() => not_github(host, "its reply is not JSON"),
            _ => ForgeError::Outage(format!("the reply from {host} broke off")),
        });
    };
    match body.errors.iter().find(|problem| !problem.is_harmless()) {
        Some(problem) => Err(problem.error(host)),
        None if body.data.is_object() => Ok(body.data),
        None => Err(not_github(host, "its reply holds no data")),
    }
}

fn status_and_body(output: &str) -> Option<(u16, &str)> {
    let status = output.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
    Some((status, output.split_once("\n\r\n").map_or("", |(_, body)| body)))
}

fn no_reply(gh: &Finished, host: &str) -> ForgeError {
    let detail = one_line(&gh.stderr.text, 400);
    // `gh` exits with 1 for any trouble. These two beginnings are a request that got no reply.
    let is_network = detail.starts_with("error connecting to") || detail.starts_with("Post \"");
    if is_network && !detail.contains("x509:") {
        ForgeError::Outage(format!("{host} cannot be reached: {detail}"))
    } else {
        ForgeError::Broken(format!("`gh` {} with no reply that wf can read: {detail}", gh.exit))
    }
}

fn http_error(status: u16, message: &str, host: &str) -> ForgeError {
    let detail = format!("HTTP {status} {}", one_line(message, 400)).trim_end().to_owned();
    let mentions = |words: &str| message.to_lowercase().contains(words);
    match status {
        401 => login(host, &detail),
        // With no token the limit is zero, and waiting would never end.
        403 | 429 if message.contains("Authenticated requests") => login(host, "`gh` has no login"),
        403 if !mentions("rate limit") && !mentions("abuse detection") => login(host, &detail),
        403 | 408 | 429 | 500.. => ForgeError::Outage(format!("{host} answers {detail}")),
        _ => not_github(host, &detail),
    }
}

impl GraphqlError {
    fn is_harmless(&self) -> bool {
        self.kind == "FORBIDDEN" && self.is_within(&OPTIONAL)
    }

    fn is_within(&self, fields: &[&str]) -> bool {
        self.path.iter().any(|part| fields.iter().any(|field| part == field))
    }

    fn error(&self, host: &str) -> ForgeError {
        let detail = one_line(&self.message, 400);
        let mentions = |words: &str| detail.to_lowercase().contains(words);
        let outage = ForgeError::Outage(format!("{host} answers: {detail}"));
        match &*self.kind {
            "RATE_LIMITED" | "RATE_LIMIT" | "SERVICE_UNAVAILABLE" | "INTERNAL" => outage,
            _ if PASSING.iter().any(|words| mentions(words)) => outage,
            "FORBIDDEN" if mentions("not accessible by") && self.is_within(&CHECKS) => {
                ForgeError::SetUp(format!(
                    "{host} does not let this token read checks ({detail}), and no fine-grained \
                     token can; unset GH_TOKEN and GITHUB_TOKEN and run `gh auth login --hostname \
                     {host} --web`, or use a classic token with the scope `repo`, or an app's \
                     token that may read checks and commit statuses"
                ))
            }
            "INSUFFICIENT_SCOPES" | "UNAUTHORIZED" => login(host, &detail),
            // An organisation's policy on tokens, apps or addresses comes in many words.
            "FORBIDDEN"
                if !self.is_about_a_mutation()
                    || mentions("saml")
                    || mentions("not accessible by") =>
            {
                login(host, &detail)
            }
            // A private repository is hidden from an account that may not see it.
            "NOT_FOUND" if self.path == ["repository"] => login(host, &detail),
            "UNPROCESSABLE" => ForgeError::Refused(detail),
            _ if self.is_about_a_mutation() => ForgeError::Refused(detail),
            _ => ForgeError::Broken(format!("{host} answers: {detail}")),
        }
    }

    fn is_about_a_mutation(&self) -> bool {
        matches!(&self.path[..], [Value::String(field)] if field.contains("PullRequest"))
    }
}

fn login(host: &str, why: &str) -> ForgeError {
    ForgeError::SetUp(format!(
        "{host} does not let wf in ({why}); run `gh auth login --hostname {host}`, or replace the \
         token if `gh` takes it from a variable"
    ))
}

fn not_github(host: &str, why: &str) -> ForgeError {
    ForgeError::Broken(format!(
        "{host} does not answer as GitHub does ({why}); check `wf.forge` and `wf.forgeUrl`"
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::host::process::Captured;

    fn kind(code: i32, stdout: &str, stderr: &str) -> &'static str {
        let captured = |text: &str| Captured { text: text.into(), cut: false };
        let gh =
            Finished { exit: Exit::Code(code), stdout: captured(stdout), stderr: captured(stderr) };
        match data(&gh, "github.example") {
            Ok(_) => "data",
            Err(ForgeError::SetUp(_)) => "login",
            Err(ForgeError::Refused(_)) => "refused",
            Err(ForgeError::Outage(_)) => "outage",
            Err(ForgeError::Broken(_)) => "broken",
        }
    }

    fn printed(status: u16, body: impl std::fmt::Display) -> String {
        format!("HTTP/2.0 {status} Words\nServer: github.com\r\n\r\n{body}")
    }

    #[test]
    fn with_no_reply_only_the_network_is_waited_for() {
        for (code, stderr, expected) in [
            (4, "To get started with GitHub CLI", "login"),
            (1, "error connecting to github.example\ncheck your internet connection", "outage"),
            (1, "Post \"https://github.example/api/graphql\": EOF", "outage"),
            (1, "Post \"https://github.example/api/graphql\": tls: x509: unknown", "broken"),
            (1, "failed to read configuration", "broken"),
        ] {
            assert_eq!(kind(code, "", stderr), expected, "{stderr}");
        }
    }

    #[test]
    fn an_http_error_is_told_by_its_status_and_message() {
        for (status, message, expected) in [
            (401, "Bad credentials", "login"),
            (403, "Resource protected by organization SAML enforcement.", "login"),
            (403, "API rate limit exceeded. Authenticated requests get a higher one.", "login"),
            (403, "You have exceeded a secondary rate limit.", "outage"),
            (403, "You have triggered an abuse detection mechanism.", "outage"),
            (429, "", "outage"),
            (502, "", "outage"),
            (404, "Not Found", "broken"),
        ] {
            let output = printed(status, json!({"message": message}));
            assert_eq!(kind(1, &output, ""), expected, "{status} {message}");
        }
        assert_eq!(kind(1, &printed(503, "<html>"), ""), "outage");
        assert_eq!(kind(1, &printed(200, "{\"data\": {"), ""), "outage");
        assert_eq!(kind(0, &printed(200, "<html>"), ""), "broken");
        assert_eq!(kind(0, &printed(200, "{}"), ""), "broken");
    }

    #[test]
    fn a_graphql_error_is_told_by_its_type_and_place() {
        let denied = "Resource not accessible by personal access token";
        for (name, path, message, expected) in [
            ("RATE_LIMITED", "", "API rate limit exceeded", "outage"),
            ("", "", "Something went wrong while executing your query.", "outage"),
            ("UNPROCESSABLE", "createPullRequest", "was submitted too quickly", "outage"),
            ("UNPROCESSABLE", "mergePullRequest", "Head branch was modified.", "refused"),
            ("", "enablePullRequestAutoMerge", "Auto merge is not allowed", "refused"),
            ("", "", "Timeout on validation of query", "outage"),
            ("FORBIDDEN", "repository", "`acme` has an IP allow list enabled", "login"),
            (
                "FORBIDDEN",
                "repository",
                "`acme` forbids access via a personal access token",
                "login",
            ),
            (
                "FORBIDDEN",
                "mergePullRequest",
                "tester does not have the correct permissions",
                "refused",
            ),
            ("INSUFFICIENT_SCOPES", "", "Your token has not been granted", "login"),
            ("NOT_FOUND", "repository", "Could not resolve to a Repository", "login"),
            ("NOT_FOUND", "repository pullRequest", "Could not resolve", "broken"),
            ("FORBIDDEN", "repository object statusCheckRollup", denied, "login"),
            ("FORBIDDEN", "repository pullRequest baseRef branchProtectionRule", denied, "data"),
        ] {
            let path: Vec<_> = path.split_whitespace().collect();
            let body =
                json!({"data": {}, "errors": [{"type": name, "path": path, "message": message}]});
            assert_eq!(kind(1, &printed(200, body), ""), expected, "{name} {message}");
        }
    }
}
