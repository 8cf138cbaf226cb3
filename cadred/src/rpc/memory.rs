use cadre_client::v1;
use cadre_knowledge::{Fact, NewFact, Scope};

use super::spec;
use super::wire::Wire;
use crate::daemon::Daemon;
use crate::error::{Error, Result};
use crate::files::blocking;
use crate::ids;

service!(v1::memory_service_server::MemoryService {
    add_fact: AddFactRequest => AddFactResponse,
    list_facts: ListFactsRequest => ListFactsResponse,
    get_fact: GetFactRequest => GetFactResponse,
    remove_fact: RemoveFactRequest => RemoveFactResponse,
});

async fn add_fact(daemon: &Daemon, request: v1::AddFactRequest) -> Result<v1::AddFactResponse> {
    if daemon.gateway.redact(&request.text) != request.text {
        let message =
            "The fact holds a provider's key, and memory is sent to models. Leave it out.";
        return Err(Error::Invalid(message.to_owned()));
    }
    let memory = daemon.engine.memory();
    blocking(move || {
        let v1::AddFactRequest { text, tags, pinned, private, .. } = request;
        let scope = scope(&request.scope, request.project)?.unwrap_or(Scope::GLOBAL);
        let fact =
            memory.add(NewFact { tags, pinned, private, ..NewFact::new(scope, text) }, "owner")?;
        Ok(v1::AddFactResponse { fact: Some(fact.wire()) })
    })
    .await
}

async fn list_facts(
    daemon: &Daemon,
    request: v1::ListFactsRequest,
) -> Result<v1::ListFactsResponse> {
    let memory = daemon.engine.memory();
    blocking(move || {
        let facts = memory
            .list(scope(&request.scope, request.project)?.as_ref(), !request.approved_only)?;
        Ok(v1::ListFactsResponse { facts: facts.wire() })
    })
    .await
}

async fn get_fact(daemon: &Daemon, request: v1::GetFactRequest) -> Result<v1::GetFactResponse> {
    Ok(v1::GetFactResponse { fact: Some(find(daemon, request.fact_id).await?.wire()) })
}

async fn remove_fact(
    daemon: &Daemon,
    request: v1::RemoveFactRequest,
) -> Result<v1::RemoveFactResponse> {
    let (memory, fact) = (daemon.engine.memory(), find(daemon, request.fact_id).await?);
    blocking(move || Ok(v1::RemoveFactResponse { fact: Some(memory.remove(&fact.id)?.wire()) }))
        .await
}

async fn find(daemon: &Daemon, fragment: String) -> Result<Fact> {
    let memory = daemon.engine.memory();
    blocking(move || ids::FACT.pick(&fragment, memory.list(None, true)?, |fact| &fact.id)).await
}

/// Blocks.
fn scope(name: &str, project: String) -> Result<Option<Scope>> {
    Ok(Some(match name {
        "" => return Ok(None),
        "project" => {
            let root = cadre_repository::Project::open(spec::folder(project)?)
                .and_then(|found| found.root_commit());
            Scope::project(&root.map_err(|error| Error::Invalid(error.to_string()))?)?
        }
        name => name.parse()?,
    }))
}

impl Wire for Fact {
    type Form = v1::Fact;

    fn wire(self) -> v1::Fact {
        v1::Fact {
            pending: self.is_pending(),
            id: self.id,
            scope: self.scope.to_string(),
            text: self.text,
            tags: self.tags,
            pinned: self.pinned,
            private: self.private,
            date: self.date.map(|date| date.to_string()).unwrap_or_default(),
            approved_by: self.by.unwrap_or_default(),
            source: self.source,
            approval_id: self.approval.unwrap_or_default(),
        }
    }
}
