//! What `wf` asks of the server: to start or signal a run's workflow, and how things stand.

use std::time::{Duration, SystemTime};

use temporalio_client::WorkflowIdConflictPolicy::{self, TerminateExisting, UseExisting};
use temporalio_client::tonic::{Code, Request, Status};
use temporalio_client::{Client, NamespacedClient, WorkflowStartOptions};
use temporalio_common::protos::temporal::api::common::v1::{ActivityType, WorkflowExecution};
use temporalio_common::protos::temporal::api::enums::v1::{TaskQueueType, WorkflowExecutionStatus};
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::workflowservice::v1::{
    DescribeTaskQueueRequest, DescribeWorkflowExecutionRequest,
};
use wf::remote::{Errand, Message, Pool, RunRef};

use crate::workflow::Run;
use crate::{Result, connection};

/// The server lists a worker for minutes after its last poll.
const LAST_SEEN: Duration = Duration::from_secs(60);

pub async fn run() -> Result<()> {
    let errand = serde_json::from_reader(std::io::stdin().lock())?;
    let client = &connection::connect(connection::options()?).await?;
    let pool = match errand {
        Errand::Look(run) => look(client, &run).await?,
        Errand::Send(run, message) => send(client, run, message, UseExisting).await?,
        Errand::Replace(run, message) => send(client, run, message, TerminateExisting).await?,
        Errand::End(run) => {
            client
                .get_workflow_handle::<Run>(run.workflow_id())
                .terminate(Default::default())
                .await?;
            Pool::default()
        }
    };
    Ok(serde_json::to_writer(std::io::stdout().lock(), &pool)?)
}

async fn send(
    client: &Client,
    run: RunRef,
    message: Option<Message>,
    if_open: WorkflowIdConflictPolicy,
) -> Result<Pool> {
    let releases = pollers(client, &run.queue).await?;
    // A workflow task may have to fetch a large report, and to check the run's workflow.
    let options = WorkflowStartOptions::new(run.task_queue(), run.workflow_id())
        .id_conflict_policy(if_open)
        .task_timeout(run.timeout.clamp(Duration::from_secs(10), Duration::from_secs(120)))
        .build();
    let started = match message {
        Some(it) => {
            client.signal_with_start_workflow(Run::run, run.into(), Run::tell, it, options).await
        }
        None => client.start_workflow(Run::run, run.into(), options).await,
    };
    started
        .map_err(|it| format!("the Temporal server has refused: {}", connection::causes(&it)))?;
    Ok(Pool { releases, is_open: true, ..Pool::default() })
}

async fn look(client: &Client, run: &RunRef) -> Result<Pool> {
    let releases = pollers(client, &run.queue).await?;
    let execution =
        Some(WorkflowExecution { workflow_id: run.workflow_id(), run_id: String::new() });
    let request = DescribeWorkflowExecutionRequest { namespace: client.namespace(), execution };
    let mut service = client.connection().workflow_service();
    let found = match service.describe_workflow_execution(Request::new(request)).await {
        Err(status) if status.code() == Code::NotFound => Default::default(),
        found => found.map_err(refusal)?.into_inner(),
    };
    let is_offer = |kind: &ActivityType| kind.name == "offer";
    let is_queued =
        found.pending_activities.iter().any(|it| it.activity_type.as_ref().is_some_and(is_offer));
    let trouble = found.pending_activities.into_iter().find_map(|activity| {
        let beat = activity.heartbeat_details.and_then(|it| it.payloads.into_iter().next());
        let stalled = beat.and_then(|it| serde_json::from_slice(&it.data).ok());
        let failure = activity.last_failure.filter(|it| !it.message.contains("timeout"));
        stalled.or(failure.map(|failure| failure.message))
    });
    let status = found.workflow_execution_info.map(|info| info.status());
    Ok(Pool {
        releases,
        is_open: status == Some(WorkflowExecutionStatus::Running),
        is_queued,
        trouble,
    })
}

/// The release of each worker that serves the queue.
pub async fn pollers(client: &Client, queue: &str) -> Result<Vec<String>> {
    let request = DescribeTaskQueueRequest {
        namespace: client.namespace(),
        task_queue: Some(TaskQueue { name: queue.into(), ..TaskQueue::default() }),
        task_queue_type: TaskQueueType::Activity.into(),
        ..Default::default()
    };
    let mut service = client.connection().workflow_service();
    let described = service.describe_task_queue(Request::new(request)).await.map_err(refusal)?;
    let recent = described.into_inner().pollers.into_iter().filter(|poller| {
        let time = poller.last_access_time.and_then(|time| SystemTime::try_from(time).ok());
        time.is_some_and(|time| time.elapsed().unwrap_or_default() < LAST_SEEN)
    });
    Ok(recent.filter_map(|poller| Some(poller.identity.split_once(' ')?.0.into())).collect())
}

fn refusal(status: Status) -> String {
    format!("the Temporal server has refused: {}", status.message())
}
