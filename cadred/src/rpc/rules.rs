//! The least role that each call needs. A call that is not here is refused.

use cadre_store::Role;

use super::caller::Caller;

#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// `None` if no token will do.
    least: Option<Role>,
    open_to_agents: bool,
}

const VIEWER: Rule = Rule { least: Some(Role::Viewer), open_to_agents: false };
const MEMBER: Rule = Rule { least: Some(Role::Member), ..VIEWER };
const ADMIN: Rule = Rule { least: Some(Role::Admin), ..VIEWER };
const OWNER: Rule = Rule { least: None, ..VIEWER };
const MEMBER_OR_AGENT: Rule = Rule { open_to_agents: true, ..MEMBER };
const ADMIN_OR_AGENT: Rule = Rule { open_to_agents: true, ..ADMIN };
const ANYONE: Rule = Rule { open_to_agents: true, ..VIEWER };

const RULES: &[(&str, &[(&str, Rule)])] = &[
    ("grpc.health.v1.Health", &[("Check", ANYONE), ("Watch", ANYONE)]),
    ("grpc.reflection.v1.ServerReflection", &[("ServerReflectionInfo", ANYONE)]),
    ("grpc.reflection.v1alpha.ServerReflection", &[("ServerReflectionInfo", ANYONE)]),
    (
        "cadre.v1.AccountService",
        &[
            ("GetCaller", VIEWER),
            ("ListSharedProjects", VIEWER),
            ("ListUsers", ADMIN),
            ("ListTokens", ADMIN),
            ("ListTeams", ADMIN),
            ("ListAuditEntries", ADMIN),
            ("AddUser", OWNER),
            ("UpdateUser", OWNER),
            ("CreateToken", OWNER),
            ("RevokeToken", OWNER),
            ("AddTeam", OWNER),
            ("UpdateTeam", OWNER),
            ("ShareProject", OWNER),
        ],
    ),
    ("cadre.v1.ApprovalService", &[("ListApprovals", ANYONE), ("AnswerApproval", MEMBER)]),
    (
        // A chat reads and writes any folder of the owner's.
        "cadre.v1.ChatService",
        &[
            ("StartChat", ADMIN),
            ("GetChat", ADMIN),
            ("ListChats", ADMIN),
            ("ListChatEvents", ADMIN),
            ("AttachChat", ADMIN),
            ("SendChatMessage", ADMIN),
            ("InterruptChat", ADMIN),
            ("UndoChatTurn", ADMIN),
            ("RedoChatTurn", ADMIN),
            ("GetChatDiff", ADMIN),
            ("ConfigureChat", ADMIN),
            ("DescribeChat", ADMIN),
            ("DeleteChat", ADMIN),
        ],
    ),
    (
        "cadre.v1.DaemonService",
        &[
            ("GetVersion", ANYONE),
            ("GetStatus", ANYONE),
            ("SelectVariables", ANYONE),
            ("Diagnose", ADMIN),
            ("Shutdown", OWNER),
            ("CreateBackup", OWNER),
        ],
    ),
    (
        "cadre.v1.MemoryService",
        &[("ListFacts", ANYONE), ("GetFact", ANYONE), ("AddFact", MEMBER), ("RemoveFact", MEMBER)],
    ),
    (
        "cadre.v1.OrgService",
        &[
            ("ListOrgs", ANYONE),
            ("GetOrg", ANYONE),
            ("ValidateOrg", ANYONE),
            ("GetOrgSchema", ANYONE),
            ("CreateOrg", MEMBER),
            ("SaveOrg", MEMBER),
            ("DeleteOrg", MEMBER),
        ],
    ),
    (
        "cadre.v1.ProviderService",
        &[
            ("ListPresets", ANYONE),
            ("ListProviders", VIEWER),
            ("DiscoverModels", VIEWER),
            ("AddProvider", ADMIN),
            ("AddProvidersFromEnvironment", ADMIN),
            ("SetProviderKey", ADMIN),
            ("TestProvider", ADMIN),
            ("RefreshModels", ADMIN),
            ("SetModel", ADMIN),
            ("ReplaceModels", ADMIN),
            ("RemoveProvider", ADMIN),
        ],
    ),
    (
        "cadre.v1.QueueService",
        &[("ListQueue", ANYONE), ("AddToQueue", MEMBER_OR_AGENT), ("MoveInQueue", ADMIN)],
    ),
    ("cadre.v1.QuotaService", &[("GetQuota", ANYONE), ("GetUsage", ANYONE)]),
    (
        "cadre.v1.RunService",
        &[
            ("GetRun", ANYONE),
            ("ListRuns", ANYONE),
            ("ListEvents", ANYONE),
            ("WatchRun", ANYONE),
            ("WatchRuns", ANYONE),
            ("GetDiff", ANYONE),
            ("ListRunFiles", ANYONE),
            ("ReadRunFile", ANYONE),
            ("GetRunOrg", ANYONE),
            ("ForecastRun", ANYONE),
            ("GetProjectChecks", ANYONE),
            // It shows files that the owner has not committed.
            ("LocateCode", ADMIN_OR_AGENT),
            ("StartRun", MEMBER_OR_AGENT),
            ("CancelRun", MEMBER_OR_AGENT),
            ("PauseRun", MEMBER_OR_AGENT),
            // With these an agent could steer a run that the owner has allowed to execute.
            ("ResumeRun", MEMBER),
            ("SendMessage", MEMBER),
            ("ContinueRun", MEMBER),
            ("UpdateRun", MEMBER),
            ("MarkRunReviewed", MEMBER),
            ("GetPermissionNeeded", MEMBER),
            // A member may start a run with changes to tests allowed, and an agent may not.
            ("AcceptRun", MEMBER),
            ("ResumeDueRuns", ADMIN),
            // It runs a repository's code, and its `setup` with a network, without asking.
            ("RunProjectChecks", ADMIN),
            ("GetApplyTarget", ADMIN),
            // These change the owner's repository.
            ("ApplyRun", ADMIN),
            ("DiscardRun", ADMIN),
            ("CleanUpRuns", ADMIN),
            ("PruneRuns", ADMIN),
        ],
    ),
    (
        "cadre.v1.ScheduleService",
        &[("ListSchedules", ANYONE), ("AddSchedule", ADMIN), ("RemoveSchedule", ADMIN)],
    ),
];

pub(super) fn services() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|(service, _)| *service)
}

impl Rule {
    pub(super) fn at(path: &str) -> Option<Self> {
        let (service, method) = path.strip_prefix('/')?.split_once('/')?;
        let (_, methods) = RULES.iter().find(|(name, _)| *name == service)?;
        methods.iter().find(|(name, _)| *name == method).map(|(_, rule)| *rule)
    }

    /// Why `caller` may not make the call at `path`.
    pub(super) fn refusal(self, caller: &Caller, path: &str) -> Option<String> {
        let for_the_owner = || format!("Only the owner may call {path}; ask them to use cadrectl.");
        match (&caller.user, self.least) {
            _ if caller.is_agent && !self.open_to_agents => Some(for_the_owner()),
            (Some(_), None) => Some(for_the_owner()),
            (Some(user), Some(least)) if caller.role < least => {
                let [least, held] = [least, caller.role].map(|it| format!("{it:?}").to_lowercase());
                Some(format!("That needs the role {least}, and {user} is a {held}. Ask an admin."))
            }
            _ => None,
        }
    }
}
