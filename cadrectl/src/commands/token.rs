use clap::Subcommand;
use jiff::Zoned;

use crate::args::Format;
use crate::cli::examples;
use crate::error::Result;
use crate::term::format::moment;
use crate::term::{Line, Table, caution, dim, out, plain};
use crate::wire::time;
use crate::{api, daemon, json, view};

/// Make and revoke the tokens that users sign in with
#[derive(Subcommand)]
#[command(after_help = examples(&["token new ana --label laptop", "token revoke tok-4f2a"]))]
pub(crate) enum Token {
    /// Make a token and print it, this once, alone on standard output
    New {
        /// Whose it is
        user: String,
        /// What it is for
        #[arg(long)]
        label: Option<String>,
    },
    /// List the tokens, without their secrets
    List {
        /// Only this user's
        user: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// End a token at once, and whatever it is streaming
    Revoke {
        /// Its id, or any part of it that is unique
        id: String,
    },
}

impl Token {
    pub(crate) async fn run(self) -> Result {
        let mut accounts = daemon::connect().await?.accounts();
        match self {
            Self::New { user, label } => {
                let label = label.unwrap_or_default();
                let request = api::CreateTokenRequest { user_id: user.clone(), label };
                let api::CreateTokenResponse { token_id, secret } =
                    accounts.create_token(request).await?.into_inner();
                let advice = format!("Made {token_id} for {user}. Copy it now: it is not kept.");
                out::notes([view::done(advice)]);
                out::raw(secret + "\n");
                Ok(())
            }
            Self::List { user, format } => {
                let request = api::ListTokensRequest { user_id: user.unwrap_or_default() };
                let tokens = accounts.list_tokens(request).await?.into_inner().tokens;
                format.print(|| json::all::<_, json::Token>(&tokens), || list(&tokens))
            }
            Self::Revoke { id } => {
                let revoked =
                    accounts.revoke_token(api::RevokeTokenRequest { token_id: id }).await?;
                out::line(view::done(format!("Revoked {}", revoked.into_inner().token_id)));
                Ok(())
            }
        }
    }
}

fn list(tokens: &[api::Token]) -> Vec<Line> {
    if tokens.is_empty() {
        return vec![plain("No tokens yet. To make one: cadrectl token new USER")];
    }
    let (mut table, now) = (Table::new(["id", "user", "status", "made", "label"]), Zoned::now());
    for token in tokens {
        table.push([
            plain(&token.id),
            plain(&token.user_id),
            if token.revoked_at.is_some() { caution("revoked") } else { plain("live") },
            dim(time(token.created_at).map(|at| moment(at, &now)).unwrap_or_default()),
            plain(&token.label),
        ]);
    }
    table.fitted()
}
