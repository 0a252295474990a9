//! What Codex's own sandbox is told to do.
//!
//! It limits files with bubblewrap, which cannot start under Landlock. Where it is to limit only
//! the network, it uses seccomp alone, and that nests. So `wf` confines the files, and Codex the rest.

use crate::host::agents::Request;

/// Codex's usual ways to allow the network, which a profile would silently outrank.
const NETWORK_SETTINGS: [&str; 2] =
    ["sandbox_mode=danger-full-access", "sandbox_workspace_write.network_access=true"];

/// The user's `flags`, with those for the sandbox.
pub(super) fn add_flags(flags: &[String], request: &Request) -> Vec<String> {
    let is_confined = request.sandbox.as_ref().is_some_and(|sandbox| sandbox.rules.is_some());
    let flags = flags.iter().cloned();
    if is_confined {
        let network = !request.read_only && flags.clone().any(opens_network);
        let profile =
            format!(r#"{{filesystem={{":root"="write"}},network={{enabled={network}}}}}"#);
        let settings = [r#"default_permissions="wf""#.into(), format!("permissions.wf={profile}")];
        settings.into_iter().flat_map(|setting| ["-c".into(), setting]).chain(flags).collect()
    } else if request.read_only {
        // This outranks `sandbox_mode`, by which the flags may widen a writing role's sandbox.
        flags.chain(["--sandbox=read-only".into()]).collect()
    } else {
        ["-c".into(), r#"sandbox_mode="workspace-write""#.into()].into_iter().chain(flags).collect()
    }
}

fn opens_network(flag: String) -> bool {
    let bare = flag.replace([' ', '"', '\''], "");
    NETWORK_SETTINGS.iter().any(|setting| bare.ends_with(setting))
}
