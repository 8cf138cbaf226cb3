use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::cli::{self, examples};
use crate::error::{Error, Result};
use crate::term::out;
use crate::view;

/// Print the manual page, or write one for every command
#[derive(Args)]
#[command(after_help = examples(&["man | man -l -", "man --out ~/.local/share/man/man1"]))]
pub(crate) struct Man {
    /// Write all the pages into this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,
}

impl Man {
    pub(crate) async fn run(self) -> Result {
        let command = cli::command().disable_help_subcommand(true);
        let Some(folder) = self.out else {
            let mut page = Vec::new();
            let rendered = clap_mangen::Man::new(command).render(&mut page);
            rendered.map_err(|error| Error::new(format!("cannot make the page: {error}")))?;
            out::raw(page);
            return Ok(());
        };
        let written = std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder));
        written.map_err(Error::file("write to", &folder))?;
        out::line(view::done(format!("Wrote the manual pages to {}", folder.display())));
        Ok(())
    }
}
