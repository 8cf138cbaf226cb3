use clap::Args;
use jiff::Zoned;

use crate::args::{Format, Job, with_environment};
use crate::cli::examples;
use crate::error::Result;
use crate::{api, daemon, json, view};

/// Say whether a job fits your quota, and when it would finish
#[derive(Args)]
#[command(after_help = examples(&[r#"forecast project-finisher "Finish the parser" --project ."#]))]
pub(crate) struct Forecast {
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    format: Format,
}

impl Forecast {
    pub(crate) async fn run(self) -> Result {
        let spec = self.job.spec()?;
        let client = daemon::connect().await?;
        let request =
            api::ForecastRunRequest { spec: Some(with_environment(spec, &client).await?) };
        let forecast = client.runs().forecast_run(request).await?.into_inner();
        self.format.print(
            || json::Forecast::from(&forecast),
            || view::forecast::full(&forecast, &Zoned::now()),
        )
    }
}
