use cadre_client::Home;
use clap::Args;

use crate::error::{Error, Result};
use crate::term::out;
use crate::view;

/// Make Cadre's home folder, and say what to do next
#[derive(Args)]
pub(crate) struct Init {}

impl Init {
    pub(crate) async fn run(self) -> Result {
        let home = Home::from_env()?;
        home.create()?;
        std::fs::create_dir_all(home.orgs_dir())
            .map_err(Error::file("create", &home.orgs_dir()))?;
        out::line(view::done(format!("Cadre's home is {}", home.path().display())));
        out::lines(view::next_steps([
            ("demo", "watch a team fix a repository, with no key"),
            ("provider add groq", "add a free key; `presets` lists others"),
            ("service install", "have runs carry on after a reboot"),
        ]));
        Ok(())
    }
}
