// The protocol, as `npm run generate` writes it from proto/.
export * from "./generated/cadre/v1/activity_pb";
export * from "./generated/cadre/v1/approval_pb";
export * from "./generated/cadre/v1/common_pb";
export * from "./generated/cadre/v1/daemon_pb";
export * from "./generated/cadre/v1/event_pb";
export * from "./generated/cadre/v1/org_pb";
export * from "./generated/cadre/v1/queue_pb";
export * from "./generated/cadre/v1/quota_pb";
export * from "./generated/cadre/v1/run_pb";
export * from "./generated/cadre/v1/run_state_pb";
