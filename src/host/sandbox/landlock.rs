//! Confinement on Linux.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError,
};
use nix::fcntl::OFlag;
use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};

use super::{Rules, Sandbox, mounts};

/// What would take root past the rules, such as into the environment of `wf` itself.
const DROPPED: [CapabilitySet; 7] = [
    CapabilitySet::SYS_ADMIN,
    CapabilitySet::SYS_MODULE,
    CapabilitySet::SYS_PTRACE,
    CapabilitySet::SYS_RAWIO,
    CapabilitySet::PERFMON,
    CapabilitySet::BPF,
    CapabilitySet::MKNOD,
];

/// What this machine enforces, or why it cannot.
pub(crate) fn enforcement() -> Result<&'static str, &'static str> {
    let has = |access| {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        strict.handle_access(access).and_then(Ruleset::create).is_ok()
    };
    // Before version 2, Landlock forbids every move between folders, and no build survives that.
    match (has(AccessFs::Refer), has(AccessFs::Truncate)) {
        (true, true) => Ok("Landlock limits what steps read and write"),
        (true, false) => Ok("Landlock limits what steps read and write, but before Linux 6.2 \
                             it does not stop `truncate`"),
        (false, _) => Err("it takes Linux 5.19 or later with Landlock switched on, and in a \
                           container a seccomp profile that allows Landlock"),
    }
}

/// Restricts this process, and gives the words to put before the program: none.
pub(crate) fn restrict(sandbox: &Sandbox) -> io::Result<Vec<OsString>> {
    // The rules are made while the checkout is still in sight, and enforced last, since they forbid mounts.
    let ruleset = sandbox.rules.as_ref().map(ruleset).transpose().map_err(io::Error::other)?;
    sandbox.mounts.iter().try_for_each(mounts::enter)?;
    if let Some(ruleset) = ruleset {
        // Only root may do this, and nobody else has them.
        DROPPED.into_iter().for_each(|it| _ = remove_capability_from_bounding_set(it));
        ruleset.restrict_self().map_err(io::Error::other)?;
    }
    Ok(Vec::new())
}

fn ruleset(rules: &Rules) -> Result<RulesetCreated, RulesetError> {
    let all = AccessFs::from_write(ABI::V3) | AccessFs::ReadFile;
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::Refer)?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(all)?
        .create()?;
    let unreadable: Vec<&PathBuf> = rules.unreadable.iter().filter(|it| it.exists()).collect();
    for path in rules.readable.iter().map(PathBuf::as_path).chain([Path::new("/")]) {
        allow(&mut ruleset, path, AccessFs::ReadFile.into(), &unreadable)?;
    }
    let unwritable: Vec<&PathBuf> = rules.unreadable.iter().chain(&rules.unwritable).collect();
    for path in &rules.writable {
        allow(&mut ruleset, path, all, &unwritable)?;
    }
    Ok(ruleset)
}

/// Landlock only allows, so a folder with one of the `holes` in it is allowed entry by entry.
fn allow(
    ruleset: &mut RulesetCreated,
    path: &Path,
    access: BitFlags<AccessFs>,
    holes: &[&PathBuf],
) -> Result<(), RulesetError> {
    let inside: Vec<&PathBuf> =
        holes.iter().copied().filter(|hole| *hole != path && hole.starts_with(path)).collect();
    if !inside.is_empty() {
        let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        // A folder that cannot be listed may still be passed through.
        let passed = inside.iter().filter_map(|hole| hole.strip_prefix(path).ok()?.iter().next());
        let entries: BTreeSet<PathBuf> =
            entries.chain(passed.map(|name| path.join(name))).collect();
        let mut others = entries.iter().filter(|entry| !inside.contains(entry));
        return others.try_for_each(|entry| allow(ruleset, entry, access, &inside));
    }
    let flags = (OFlag::O_PATH | OFlag::O_NOFOLLOW).bits();
    let Ok(file) = File::options().read(true).custom_flags(flags).open(path) else { return Ok(()) };
    let access = match file.metadata() {
        Ok(found) if found.is_dir() => access,
        Ok(found) if !found.is_symlink() => access & AccessFs::from_file(ABI::V3),
        _ => return Ok(()),
    };
    ruleset.add_rule(PathBeneath::new(file, access)).map(drop)
}
