use clap::Args;
use jiff::Zoned;

use crate::args::Format;
use crate::error::Result;
use crate::term::format::moment;
use crate::term::{Line, Table, dim, plain};
use crate::wire::time;
use crate::{api, daemon, json};

/// Show changes to accounts, and what the holders of tokens have done
#[derive(Args)]
pub(crate) struct Audit {
    /// The most entries to show, newest first
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    format: Format,
}

impl Audit {
    pub(crate) async fn run(self) -> Result {
        let mut accounts = daemon::connect().await?.accounts();
        let request = api::ListAuditEntriesRequest { limit: self.limit };
        let entries = accounts.list_audit_entries(request).await?.into_inner().entries;
        self.format.print(|| json::all::<_, json::AuditEntry>(&entries), || list(&entries))
    }
}

fn list(entries: &[api::AuditEntry]) -> Vec<Line> {
    if entries.is_empty() {
        return vec![plain("The audit log is empty.")];
    }
    let (mut table, now) =
        (Table::new(["when", "actor", "action", "target", "detail"]), Zoned::now());
    for entry in entries {
        table.push([
            dim(time(entry.at).map(|at| moment(at, &now)).unwrap_or_default()),
            plain(&entry.actor),
            plain(&entry.action),
            plain(&entry.target),
            dim(if entry.detail_json == "null" { "" } else { &entry.detail_json }),
        ]);
    }
    table.fitted()
}
