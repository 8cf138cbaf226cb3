use clap::{Subcommand, ValueEnum};

use crate::api::update_user_request::Change;
use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::{Line, Table, caution, dim, out, plain};
use crate::{api, daemon, json, view};

/// Let other people use this daemon, through the dashboard and its API
#[derive(Subcommand)]
#[command(after_help = examples(&[r#"user add ana --name "Ana Silva""#, "user role ana viewer"]))]
pub(crate) enum User {
    /// List the users
    List(Format),
    /// Add a user
    Add {
        /// Up to 32 lower-case letters, digits, `-` and `_`
        id: String,
        /// What they may do
        #[arg(long, default_value = "member")]
        role: Role,
        /// What people call them
        #[arg(long)]
        name: Option<String>,
    },
    /// Change what a user may do, at once
    Role {
        /// The user
        id: String,
        /// What they may do
        role: Role,
    },
    /// Stop all of a user's tokens from working; their runs go on
    Disable {
        /// The user
        id: String,
    },
    /// Let a disabled user back in
    Enable {
        /// The user
        id: String,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Role {
    Viewer,
    Member,
    Admin,
}

impl From<Role> for api::Role {
    fn from(role: Role) -> Self {
        match role {
            Role::Viewer => Self::Viewer,
            Role::Member => Self::Member,
            Role::Admin => Self::Admin,
        }
    }
}

impl User {
    pub(crate) async fn run(self) -> Result {
        let mut accounts = daemon::connect().await?.accounts();
        let (user_id, change, state) = match self {
            Self::List(format) => {
                let users = accounts.list_users(api::ListUsersRequest {}).await?.into_inner().users;
                return format.print(|| json::all::<_, json::User>(&users), || list(&users));
            }
            Self::Add { id, role, name } => {
                let (role, name) = (api::Role::from(role), name.unwrap_or_default());
                let request = api::AddUserRequest { user_id: id.clone(), name, role: role.into() };
                accounts.add_user(request).await?;
                out::line(view::done(format!("Added {id} as {}", role.word())));
                out::lines(view::next_steps([(format!("token new {id}"), "let them sign in")]));
                return Ok(());
            }
            Self::Role { id, role } => {
                let role = api::Role::from(role);
                (id, Change::Role(role.into()), role.word())
            }
            Self::Disable { id } => (id, Change::Disabled(true), "disabled".to_owned()),
            Self::Enable { id } => (id, Change::Disabled(false), "enabled".to_owned()),
        };
        let done = view::done(format!("{user_id} is now {state}"));
        accounts.update_user(api::UpdateUserRequest { user_id, change: Some(change) }).await?;
        out::line(done);
        Ok(())
    }
}

fn list(users: &[api::User]) -> Vec<Line> {
    let mut table = Table::new(["id", "name", "role", "status", "teams"]);
    for user in users {
        table.push([
            plain(&user.id),
            plain(&user.name),
            plain(user.role().word()),
            if user.disabled { caution("disabled") } else { dim("active") },
            plain(user.teams.join(", ")),
        ]);
    }
    table.fitted()
}
