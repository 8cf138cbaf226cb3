use cadre_client::v1;
use cadre_org::{Org, Problem, Problems};

use super::spec::org_source;
use super::wire::Wire;
use crate::daemon::Daemon;
use crate::error::Result;
use crate::files::blocking;
use crate::orgs::{self, OrgSource};

const DEFAULT_TEMPLATE: &str = "software-team";

service!(v1::org_service_server::OrgService {
    list_orgs: ListOrgsRequest => ListOrgsResponse,
    get_org: GetOrgRequest => GetOrgResponse,
    validate_org: ValidateOrgRequest => ValidateOrgResponse,
    create_org: CreateOrgRequest => CreateOrgResponse,
    get_org_schema: GetOrgSchemaRequest => GetOrgSchemaResponse,
});

async fn list_orgs(daemon: &Daemon, _: v1::ListOrgsRequest) -> Result<v1::ListOrgsResponse> {
    let home = daemon.home.clone();
    blocking(move || {
        let orgs = orgs::names(&home).into_iter().map(|name| match orgs::find(&home, &name) {
            Ok(source) => summary(&source, source.parse()),
            Err(error) => {
                let (file, message) = (name.clone(), error.to_string());
                let problem =
                    v1::Problem { file, line: 1, column: 1, message, ..Default::default() };
                v1::OrgSummary { name, problems: vec![problem], ..Default::default() }
            }
        });
        Ok(v1::ListOrgsResponse { orgs: orgs.collect() })
    })
    .await
}

async fn get_org(daemon: &Daemon, request: v1::GetOrgRequest) -> Result<v1::GetOrgResponse> {
    let source = org_source(daemon, request.org).await?;
    blocking(move || {
        let org = source.parse()?;
        Ok(v1::GetOrgResponse {
            tree: org.tree(),
            source: source.text()?,
            org: Some(summary(&source, Ok(org))),
        })
    })
    .await
}

async fn validate_org(
    daemon: &Daemon,
    request: v1::ValidateOrgRequest,
) -> Result<v1::ValidateOrgResponse> {
    let source = org_source(daemon, request.org).await?;
    blocking(move || Ok(v1::ValidateOrgResponse { org: Some(summary(&source, source.parse())) }))
        .await
}

async fn create_org(
    daemon: &Daemon,
    request: v1::CreateOrgRequest,
) -> Result<v1::CreateOrgResponse> {
    let from =
        org_source(daemon, request.from.or_else(|| Some(v1::OrgRef::named(DEFAULT_TEMPLATE))))
            .await?;
    let home = daemon.home.clone();
    blocking(move || {
        let source = orgs::create(&home, &request.name, &from)?;
        Ok(v1::CreateOrgResponse { org: Some(summary(&source, source.parse())) })
    })
    .await
}

async fn get_org_schema(
    _: &Daemon,
    _: v1::GetOrgSchemaRequest,
) -> Result<v1::GetOrgSchemaResponse> {
    Ok(v1::GetOrgSchemaResponse { json: orgs::schema() })
}

fn summary(source: &OrgSource, parsed: Result<Org, Problems>) -> v1::OrgSummary {
    let located = v1::OrgSummary {
        name: source.name.clone().unwrap_or_default(),
        path: source.path.clone().unwrap_or_default(),
        built_in: source.path.is_none(),
        ..Default::default()
    };
    match parsed {
        Ok(org) => v1::OrgSummary {
            rough_cost: Some(cadre_engine::rough_cost(&org).wire()),
            agents: org.agents.iter().map(|agent| agent.id.clone()).collect(),
            name: source.name.clone().unwrap_or(org.name),
            description: org.description,
            ..located
        },
        Err(Problems(problems)) => v1::OrgSummary { problems: problems.wire(), ..located },
    }
}

impl Wire for Problem {
    type Form = v1::Problem;

    fn wire(self) -> v1::Problem {
        v1::Problem {
            file: self.file,
            line: self.line.wire(),
            column: self.column.wire(),
            path: self.path,
            message: self.message,
            suggestion: self.suggestion.unwrap_or_default(),
        }
    }
}
