//! Taking new runs from the shared queue, and only while a slot is free.
//!
//! The SDK would poll whenever it has no activity in hand, but a run keeps its slot over many.

use std::time::Duration;

use temporalio_client::tonic::Request;
use temporalio_client::{Client, NamespacedClient};
use temporalio_common::protos::coresdk::AsJsonPayloadExt;
use temporalio_common::protos::temporal::api::failure::v1::Failure;
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::workflowservice::v1::{
    PollActivityTaskQueueRequest, PollActivityTaskQueueResponse,
    RespondActivityTaskCompletedRequest, RespondActivityTaskFailedRequest,
};
use wf::remote::RunRef;

use crate::Result;
use crate::slots::Slots;

/// Of one poll. The server notes when each begins, and that is how `wf` sees who serves a queue.
const POLL: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_secs(1);

pub async fn take(client: &Client, shared: &str, own: &str, slots: &Slots) {
    loop {
        slots.wait_until_free().await;
        let answered = async { answer(client, poll(client, shared).await?, own, slots).await };
        if answered.await.is_err() {
            tokio::time::sleep(PAUSE).await;
        }
    }
}

/// Polls a queue that has no tasks and that workers of every release share.
pub async fn be_seen(client: &Client, queue: &str) {
    let mut was_reached = true;
    loop {
        let polled = poll(client, queue).await;
        match (&polled, was_reached) {
            (Err(error), true) => {
                eprintln!("warning: the Temporal server cannot be reached: {error}")
            }
            (Ok(_), false) => eprintln!("The Temporal server is back."),
            _ => {}
        }
        was_reached = polled.is_ok();
        tokio::time::sleep(PAUSE).await;
    }
}

async fn poll(client: &Client, queue: &str) -> Result<PollActivityTaskQueueResponse> {
    let mut request = Request::new(PollActivityTaskQueueRequest {
        namespace: client.namespace(),
        task_queue: Some(TaskQueue { name: queue.into(), ..TaskQueue::default() }),
        identity: client.identity(),
        ..Default::default()
    });
    request.set_timeout(POLL);
    let polled = client.connection().workflow_service().poll_activity_task_queue(request).await;
    Ok(polled.map_err(|status| status.message().to_owned())?.into_inner())
}

async fn answer(
    client: &Client,
    task: PollActivityTaskQueueResponse,
    own: &str,
    slots: &Slots,
) -> Result<()> {
    let Some(input) = task.input.as_ref().and_then(|it| it.payloads.first()) else { return Ok(()) };
    let run: RunRef = serde_json::from_slice(&input.data)?;
    let (namespace, identity, task_token) =
        (client.namespace(), client.identity(), task.task_token);
    let mut service = client.connection().workflow_service();
    // A run that had been waiting here may have taken the slot during the poll.
    if slots.reserve(&run.key) {
        let result = Some(own.as_json_payload()?.into());
        let request = RespondActivityTaskCompletedRequest {
            namespace,
            identity,
            task_token,
            result,
            ..Default::default()
        };
        service.respond_activity_task_completed(Request::new(request)).await?;
        eprintln!("The run `{}` comes here.", run.id);
    } else {
        let failure =
            Some(Failure { message: "no worker has a free slot".into(), ..Failure::default() });
        let request = RespondActivityTaskFailedRequest {
            namespace,
            identity,
            task_token,
            failure,
            ..Default::default()
        };
        service.respond_activity_task_failed(Request::new(request)).await?;
    }
    Ok(())
}
