//! Answers a program's requests for permission from the role's scope.
//!
//! A refusal only saves a step from going wrong. A program need not ask, so confinement and the
//! check of the work tree are what enforce the scope.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, ToolCallContent, ToolCallId,
    ToolCallUpdate, ToolKind,
};

use crate::host::agents::Request;
use crate::host::agents::tools::{LESSONS, SEARCH, UPDATE};
use crate::host::sandbox::real;

const PATH_KEYS: [&str; 4] = ["path", "file_path", "filePath", "filepath"];

pub(super) struct Permissions<'a> {
    request: &'a Request,
    /// A request may leave out what was told of its call before.
    calls: Mutex<HashMap<ToolCallId, Wish>>,
    is_cancelled: AtomicBool,
}

#[derive(Clone, Default)]
struct Wish {
    kind: ToolKind,
    title: String,
    paths: Vec<PathBuf>,
}

impl<'a> Permissions<'a> {
    pub fn new(request: &'a Request) -> Self {
        Permissions { request, calls: Mutex::default(), is_cancelled: AtomicBool::new(false) }
    }

    pub fn note(&self, call: ToolCallUpdate) {
        self.merge(call);
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Never allows for good, which would let later calls pass unseen.
    pub fn answer(&self, asked: RequestPermissionRequest) -> RequestPermissionResponse {
        use PermissionOptionKind::{AllowOnce, RejectOnce};
        let wanted: &[_] = match self.allows(&self.merge(asked.tool_call)) {
            _ if self.is_cancelled.load(Ordering::Relaxed) => &[],
            true => &[AllowOnce, RejectOnce],
            false => &[RejectOnce],
        };
        let option =
            wanted.iter().find_map(|kind| asked.options.iter().find(|it| it.kind == *kind));
        let selected =
            option.map(|option| SelectedPermissionOutcome::new(option.option_id.clone()));
        RequestPermissionResponse::new(
            selected
                .map_or(RequestPermissionOutcome::Cancelled, RequestPermissionOutcome::Selected),
        )
    }

    fn merge(&self, ToolCallUpdate { tool_call_id, fields, .. }: ToolCallUpdate) -> Wish {
        let mut calls = self.calls.lock().unwrap_or_else(PoisonError::into_inner);
        let wish = calls.entry(tool_call_id).or_default();
        wish.kind = fields.kind.unwrap_or(wish.kind);
        if let Some(title) = fields.title {
            wish.title = title;
        }
        let input = fields.raw_input.unwrap_or_default();
        wish.paths
            .extend(PATH_KEYS.iter().filter_map(|key| input[key].as_str().map(PathBuf::from)));
        wish.paths.extend(fields.locations.into_iter().flatten().map(|place| place.path));
        for content in fields.content.into_iter().flatten() {
            if let ToolCallContent::Diff(diff) = content {
                wish.kind = ToolKind::Edit;
                wish.paths.push(diff.path);
            }
        }
        wish.paths.dedup();
        wish.clone()
    }

    fn allows(&self, Wish { kind, title, paths }: &Wish) -> bool {
        match kind {
            ToolKind::Read | ToolKind::Search | ToolKind::Think => true,
            ToolKind::Edit | ToolKind::Delete | ToolKind::Move => {
                !paths.is_empty() && paths.iter().all(|path| self.may_edit(path))
            }
            // In another mode, the program may stop asking.
            ToolKind::SwitchMode => !self.request.read_only,
            ToolKind::Other if is_tool_of_wf(title) => true,
            _ => !self.request.read_only || self.request.is_confined(),
        }
    }

    fn may_edit(&self, path: &Path) -> bool {
        let Request { work_tree, root, writes, .. } = self.request;
        let path = work_tree.join(path);
        let Ok(named) = path.strip_prefix(work_tree) else { return false };
        let target = real(&root.join(named));
        let Ok(inside) = target.strip_prefix(real(root)) else { return false };
        let is_closed =
            |name| inside.iter().next().is_some_and(|top| top.eq_ignore_ascii_case(name));
        inside.components().all(|part| matches!(part, Component::Normal(_)))
            && !is_closed(".wf")
            && !is_closed(".git")
            && inside.to_str().is_some_and(|inside| writes.matches(inside))
    }
}

/// The protocol does not say which server a tool is from, and programs title it in these ways.
fn is_tool_of_wf(title: &str) -> bool {
    let name = ["wf_", "mcp_wf_", "mcp__wf__"].iter().find_map(|start| title.strip_prefix(start));
    name.is_some_and(|name| [UPDATE, SEARCH, LESSONS].contains(&name))
}
