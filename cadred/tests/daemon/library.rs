//! Orgs and memory.

use cadre_client::v1;
use tonic::Code;

use crate::rig::*;

#[tokio::test]
async fn the_homes_orgs_shadow_built_in_ones_and_a_broken_one_hides_no_other() {
    let (rig, client) = Rig::started().await;
    rig.write("orgs/solo.yml", GATE);
    rig.write("orgs/broken.yaml", &GATE.replace("role:", "rol:"));
    let orgs = client.orgs().list_orgs(v1::ListOrgsRequest {}).await.unwrap().into_inner().orgs;
    let named = |name| orgs.iter().filter(|org| org.name == name).collect::<Vec<_>>();
    assert!(matches!(named("solo")[..], [org] if !org.built_in && org.agents == ["clerk"]));
    assert!(
        matches!(named("software-team")[..], [org] if org.built_in && org.rough_cost.unwrap().calls > 0)
    );
    assert_eq!(named("broken")[0].problems[0].line, 3);

    let get = async |name| {
        client.orgs().get_org(v1::GetOrgRequest { org: Some(v1::OrgRef::named(name)) }).await
    };
    assert_eq!(get("solo").await.unwrap().into_inner().source, GATE);
    assert_refused(get("broken").await, Code::InvalidArgument, "broken.yaml:3:");
    assert_refused(get("sofware-team").await, Code::NotFound, "Did you mean `software-team`?");
    assert_refused(get("../config").await, Code::NotFound, "There is no org");
}

#[tokio::test]
async fn a_new_org_is_valid_points_to_its_schema_and_overwrites_nothing() {
    let (rig, client) = Rig::started().await;
    let create = async |name: &str| {
        client.orgs().create_org(v1::CreateOrgRequest { name: name.to_owned(), from: None }).await
    };
    assert_eq!(create("mine").await.unwrap().into_inner().org.unwrap().problems, []);
    assert!(rig.read("orgs/mine.yaml").contains("./org.schema.json"));
    assert!(rig.read("orgs/org.schema.json").contains("$schema"));
    assert_refused(create("mine").await, Code::AlreadyExists, "mine.yaml");
    assert_refused(create("../mine").await, Code::InvalidArgument, "cannot name an org");
}

#[tokio::test]
async fn a_fact_is_remembered_until_it_is_removed_by_part_of_its_id() {
    let (_rig, client) = Rig::started().await;
    let mut memory = client.memory();
    let new = v1::AddFactRequest {
        text: "Tests run with make.".to_owned(),
        pinned: true,
        ..Default::default()
    };
    let astray = v1::AddFactRequest { scope: "galaxy".to_owned(), ..new.clone() };
    assert_refused(memory.add_fact(astray).await, Code::InvalidArgument, "not a scope");
    let fact = memory.add_fact(new).await.unwrap().into_inner().fact.unwrap();
    let list = async || {
        client
            .memory()
            .list_facts(v1::ListFactsRequest::default())
            .await
            .unwrap()
            .into_inner()
            .facts
    };
    assert_eq!(list().await, std::slice::from_ref(&fact));
    memory.remove_fact(v1::RemoveFactRequest { fact_id: fact.id[4..].to_owned() }).await.unwrap();
    assert_eq!(list().await, []);
}
