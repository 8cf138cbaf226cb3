//! The gRPC face of the daemon. Protobuf types go no further than this module.

/// Implements a generated service trait with this module's functions of the same names, each
/// `async fn(&Arc<Daemon>, Request) -> Result<Response>`. Methods of other shapes follow in braces.
macro_rules! service {
    ($service:path { $($method:ident: $request:ident => $response:ident,)* } $({ $($more:tt)* })?) => {
        #[tonic::async_trait]
        impl $service for super::Services {
            $(async fn $method(
                &self,
                request: tonic::Request<v1::$request>,
            ) -> tonic::Result<tonic::Response<v1::$response>> {
                self.reply($method(&self.0, request.into_inner()).await)
            })*
            $($($more)*)?
        }
    };
}

mod access;
mod accounts;
mod approvals;
mod attach;
mod branches;
mod caller;
mod chats;
mod checks;
mod connection;
mod daemon;
mod lease;
mod memory;
mod orgs;
mod providers;
mod prune;
mod queue;
mod quota;
mod rules;
mod run_files;
mod run_list;
mod runs;
mod schedules;
mod spec;
mod status;
mod view;
mod watch;
mod watch_runs;
mod wire;

use std::sync::Arc;

use cadre_client::v1;
use interprocess::local_socket::tokio::Listener;
use tonic::transport::Server;
use tower::ServiceBuilder;

use crate::daemon::Daemon;
use crate::error::{Error, Result};

#[derive(Clone)]
struct Services(Arc<Daemon>);

impl Services {
    fn reply<T>(&self, outcome: Result<T>) -> tonic::Result<tonic::Response<T>> {
        outcome
            .map(tonic::Response::new)
            .map_err(|error| status::of(&error, |text| self.0.gateway.diagnostic(text)))
    }
}

/// Serves until the daemon stops and the calls under way have finished.
pub(crate) async fn serve(daemon: Arc<Daemon>, listener: Listener) -> Result<()> {
    let _stop_with_us = daemon.stopping.clone().drop_guard();
    let broken =
        |cause: &dyn std::error::Error| Error::Internal(format!("cannot serve gRPC: {cause}"));

    let (reporter, health) = tonic_health::server::health_reporter();
    for service in rules::services() {
        reporter.set_service_status(service, tonic_health::ServingStatus::Serving).await;
    }
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(v1::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let services = Services(daemon.clone());
    let configured = daemon.clone();
    let guarded = daemon.clone();
    let access = move |inner| access::Access { daemon: guarded.clone(), inner };
    let layers = ServiceBuilder::new().layer_fn(access).map_request(move |request| {
        configured.refresh_config();
        request
    });
    Server::builder()
        .layer(layers.into_inner())
        .add_service(health)
        .add_service(reflection().build_v1().map_err(|cause| broken(&cause))?)
        .add_service(reflection().build_v1alpha().map_err(|cause| broken(&cause))?)
        .add_service(v1::account_service_server::AccountServiceServer::new(services.clone()))
        .add_service(v1::approval_service_server::ApprovalServiceServer::new(services.clone()))
        .add_service(v1::chat_service_server::ChatServiceServer::new(services.clone()))
        .add_service(v1::daemon_service_server::DaemonServiceServer::new(services.clone()))
        .add_service(v1::memory_service_server::MemoryServiceServer::new(services.clone()))
        .add_service(v1::org_service_server::OrgServiceServer::new(services.clone()))
        .add_service(v1::provider_service_server::ProviderServiceServer::new(services.clone()))
        .add_service(v1::queue_service_server::QueueServiceServer::new(services.clone()))
        .add_service(v1::quota_service_server::QuotaServiceServer::new(services.clone()))
        .add_service(v1::run_service_server::RunServiceServer::new(services.clone()))
        .add_service(v1::schedule_service_server::ScheduleServiceServer::new(services))
        .serve_with_incoming_shutdown(
            connection::incoming(listener, daemon.stopping.clone()),
            daemon.stopping.cancelled(),
        )
        .await
        .map_err(|cause| broken(&cause))
}
