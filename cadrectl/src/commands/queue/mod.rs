mod add;

use clap::{Args, Subcommand};
use clap_complete::ArgValueCompleter;
use jiff::Zoned;

use crate::args::{Format, RunId};
use crate::cli::examples;
use crate::error::{Error, Result};
use crate::term::out;
use crate::wire::short_id;
use crate::{api, complete, daemon, json, view};

const SHOWN: u32 = 40;

/// Line up jobs, which finish in order as quota allows
#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, after_help = examples(&[
    r#"queue add "Fix the date parser" --project ."#,
    "queue add --from TODO.md --project . --allow-exec",
    "queue",
    "queue move 4bd9c 1",
]))]
pub(crate) struct Queue {
    #[command(flatten)]
    list: List,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Args)]
struct List {
    /// List every job, and not only the first 40
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Action {
    Add(Box<add::Add>),
    /// Show the order, and when each job should finish (the default)
    List(List),
    /// Give a job another place
    #[command(alias = "mv")]
    Move {
        #[command(flatten)]
        run: RunId,
        /// Its new number in `cadrectl queue`, or `first` or `last`
        #[arg(value_parser = position)]
        position: u32,
    },
    /// Take jobs out; one that has begun is cancelled, and keeps its work
    #[command(alias = "rm")]
    Remove {
        /// Each one's id, or any part of it that is unique
        #[arg(required = true, value_name = "ID", add = ArgValueCompleter::new(complete::runs))]
        ids: Vec<String>,
    },
}

impl Queue {
    pub(crate) async fn run(self) -> Result {
        match self.action.unwrap_or(Action::List(self.list)) {
            Action::Add(add) => add.run().await,
            Action::List(list) => list.run().await,
            Action::Move { run, position } => {
                let request = api::MoveInQueueRequest { run_id: run.id, position };
                let moved =
                    daemon::connect().await?.queue().move_in_queue(request).await?.into_inner();
                out::line(view::done(format!(
                    "{} is number {} in the queue.",
                    moved.run.unwrap_or_default().id,
                    moved.position
                )));
                Ok(())
            }
            Action::Remove { ids } => remove(ids).await,
        }
    }
}

impl List {
    async fn run(self) -> Result {
        let request =
            api::ListQueueRequest { limit: if self.all || self.format.json { 0 } else { SHOWN } };
        let queue = daemon::connect().await?.queue().list_queue(request).await?.into_inner();
        self.format.print(
            || json::all::<_, json::QueuedJob>(&queue.jobs),
            || view::list::queue(&queue, &Zoned::now(), out::terminal_width()),
        )
    }
}

/// All or none, so that a mistyped id stops no other run.
async fn remove(ids: Vec<String>) -> Result {
    let (mut runs, mut jobs) = (daemon::connect().await?.runs(), Vec::new());
    for run_id in ids {
        let run =
            runs.get_run(api::GetRunRequest { run_id }).await?.into_inner().run.unwrap_or_default();
        if run.queue.is_none() || run.status().has_ended() {
            return Err(Error::new(format!(
                "run {} is not in the queue, so nothing was removed",
                run.id
            ))
            .hint("see the jobs that are: cadrectl queue"));
        }
        jobs.push(run.id);
    }
    for id in jobs {
        runs.cancel_run(api::CancelRunRequest { run_id: id.clone() }).await?;
        out::line(view::done(format!(
            "Removed {id}. To put it back: cadrectl resume {}",
            short_id(&id)
        )));
    }
    Ok(())
}

fn position(typed: &str) -> std::result::Result<u32, &'static str> {
    match typed {
        "first" => Ok(1),
        "last" => Ok(u32::MAX),
        _ => typed
            .parse()
            .ok()
            .filter(|number| *number > 0)
            .ok_or("give a number from 1, `first` or `last`"),
    }
}
