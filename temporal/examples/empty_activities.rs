//! The baseline of the benchmark: prints the seconds that a workflow of N empty activities takes.

use std::error::Error;
use std::time::{Duration, Instant};

use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::{Client, ClientOptions, WorkflowStartOptions};
use temporalio_macros::{activities, workflow, workflow_methods};
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{
    ActivityOptions, Runtime, Worker, WorkerOptions, WorkflowContext, WorkflowResult,
};

pub struct Empty;

#[activities]
impl Empty {
    #[activity]
    pub async fn nothing(_: ActivityContext, _number: u32) -> Result<(), ActivityError> {
        Ok(())
    }
}

#[workflow]
#[derive(Default)]
pub struct Row;

#[workflow_methods]
impl Row {
    #[run]
    pub async fn run(ctx: &mut WorkflowContext<Self>, count: u32) -> WorkflowResult<()> {
        for number in 0..count {
            let options = ActivityOptions::start_to_close_timeout(Duration::from_secs(60));
            ctx.execute_activity(Empty::nothing, number, options).await?;
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let count: u32 = std::env::args().nth(1).ok_or("say how many activities")?.parse()?;
    let (server, options) =
        ClientOptions::load_from_config(LoadClientConfigProfileOptions::default())?;
    let client = Client::connect(server, options).await?;
    let queue = format!("empty-{}", std::process::id());
    let options =
        WorkerOptions::new(&queue).register_activities(Empty).register_workflow::<Row>()?;
    let runtime = Runtime::from_current_tokio(Default::default())?;
    let mut worker = Worker::new(&runtime, client.clone(), options.build())?;
    let begun = Instant::now();
    let options = WorkflowStartOptions::new(&queue, &queue).build();
    let row = client.start_workflow(Row::run, count, options).await?;
    tokio::select! {
        ended = worker.run() => ended?,
        result = row.get_result(Default::default()) => result?,
    }
    println!("{}", begun.elapsed().as_secs_f64());
    Ok(())
}
