//! Showing a step its workspace at the checkout's path, with the checkout's dependencies in it.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{getegid, geteuid};
use uuid::Uuid;

use super::Mounts;

const NONE: Option<&str> = None;

pub(super) fn enter(mounts: &Mounts) -> io::Result<()> {
    let Mounts { workspace, checkout, alias, overlays, scratch } = mounts;
    // Root needs no user namespace, in which other users' files would be closed to it.
    if unshare(CloneFlags::CLONE_NEWNS).is_err() {
        let (user, group) = (geteuid(), getegid());
        unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_SLAVE, NONE)?;
    for folder in overlays {
        // A volatile overlay cannot use its folder twice, and one commit may start several hooks.
        let scratch = scratch.as_ref().map(|it| it.join(Uuid::new_v4().simple().to_string()));
        overlay(&checkout.join(folder), &workspace.join(folder), scratch.as_deref())?;
    }
    let bind = |from, to| mount(Some(from), to, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE);
    bind(checkout, alias)?;
    Ok(bind(workspace, checkout)?)
}

/// Changes go to `upper` itself, where `wf` finds them from outside.
fn overlay(lower: &Path, upper: &Path, scratch: Option<&Path>) -> io::Result<()> {
    let is_in_place = upper.canonicalize().is_ok_and(|real| real == upper && real.is_dir());
    if !is_in_place || !lower.is_dir() {
        return Ok(());
    }
    // By their descriptors, since a comma or a colon in a name would end it.
    let name = |folder: &File| format!("/proc/self/fd/{}", folder.as_raw_fd());
    let (below, above) = (File::open(lower)?, File::open(upper)?);
    let scratch =
        scratch.map(|it| fs::create_dir_all(it).and_then(|()| File::open(it))).transpose()?;
    let (below, above) = (name(&below), name(&above));
    let options = match scratch.as_ref().map(name) {
        // Without `volatile`, the end of each step would sync the whole file system.
        Some(work) => {
            format!("userxattr,volatile,lowerdir={below},upperdir={above},workdir={work}")
        }
        None => format!("userxattr,lowerdir={above}:{below}"),
    };
    Ok(mount(Some("overlay"), upper, Some("overlay"), MsFlags::empty(), Some(options.as_str()))?)
}
