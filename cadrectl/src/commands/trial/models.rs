//! Which models are tried.

use crate::api;
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Model {
    pub(super) provider: String,
    pub(super) name: String,
}

impl Model {
    /// `provider/model`, as an agent is pinned to it.
    pub(super) fn id(&self) -> String {
        format!("{}/{}", self.provider, self.name)
    }
}

/// A configured model, and why it cannot serve, if it cannot.
type Candidate = (Model, Option<String>);

/// The models that `names` mean, or with no names all that can serve. A bare name means that model
/// at every provider that has it.
pub(super) fn select(providers: &[api::Provider], names: &[String]) -> Result<Vec<Model>> {
    let configured: Vec<Candidate> = providers.iter().flat_map(candidates).collect();
    if configured.is_empty() {
        return Err(Error::new("there is no model to try, as no provider has one set up")
            .hint("add a free one: cadrectl provider add groq"));
    }
    if names.is_empty() {
        return able(configured.iter().collect());
    }
    let mut chosen = Vec::new();
    for name in names {
        let is_meant = |(model, _): &&Candidate| model.name == *name || model.id() == *name;
        let meant: Vec<_> = configured.iter().filter(is_meant).collect();
        if meant.is_empty() {
            let ids: Vec<_> = configured.iter().map(|(model, _)| model.id()).collect();
            return Err(Error::usage(format!("the model `{name}` is not configured"))
                .hint(format!("choose from {}", ids.join(", ")))
                .hint("or add it: cadrectl provider set-model PROVIDER MODEL"));
        }
        for model in able(meant)? {
            if !chosen.contains(&model) {
                chosen.push(model);
            }
        }
    }
    Ok(chosen)
}

/// Those that can serve. If none can, the error says what stops the first.
fn able(candidates: Vec<&Candidate>) -> Result<Vec<Model>> {
    let serving = candidates.iter().filter(|(_, obstacle)| obstacle.is_none());
    let serving: Vec<_> = serving.map(|(model, _)| model.clone()).collect();
    match candidates.first() {
        Some((model, Some(obstacle))) if serving.is_empty() => {
            Err(Error::new(format!("{} cannot be tried: {obstacle}", model.id())))
        }
        _ => Ok(serving),
    }
}

fn candidates(provider: &api::Provider) -> impl Iterator<Item = Candidate> {
    let id = &provider.id;
    let missing_key = provider.key.as_ref().filter(|key| key.source() == api::KeySource::Missing);
    provider.models.iter().map(move |api::Model { name, enabled, .. }| {
        let obstacle = if !provider.enabled {
            Some(format!("{id} is disabled; set `enabled: true` for it in config.yaml"))
        } else if !enabled {
            Some(format!("it is disabled; run `cadrectl provider set-model {id} {name} --enable`"))
        } else {
            missing_key.map(|key| key.detail.clone())
        };
        (Model { provider: id.clone(), name: name.clone() }, obstacle)
    })
}

/// A priority that goes ahead of every configured model's.
pub(super) fn first_priority(providers: &[api::Provider]) -> i32 {
    let priorities = providers.iter().flat_map(|it| &it.models).map(|model| model.priority);
    priorities.min().unwrap_or_default().saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn provider(id: &str, key: api::KeySource, models: &[(&str, bool)]) -> api::Provider {
        let model = |&(name, enabled): &(&str, bool)| api::Model {
            name: name.into(),
            enabled,
            ..Default::default()
        };
        let key =
            api::KeyStatus { source: key.into(), detail: "no key".into(), ..Default::default() };
        let (id, models) = (id.into(), models.iter().map(model).collect());
        api::Provider { id, enabled: true, key: Some(key), models, ..Default::default() }
    }

    #[test]
    fn names_pick_the_models_that_can_serve_or_say_why_not() {
        use api::KeySource::{Keychain, Missing};
        let providers = [
            provider("a", Keychain, &[("ash", true), ("lab/birch", true), ("cedar", false)]),
            provider("b", Keychain, &[("ash", true)]),
            provider("c", Missing, &[("ash", true)]),
            api::Provider { enabled: false, ..provider("d", Keychain, &[("elm", true)]) },
        ];
        for (names, expected) in [
            ("", Ok("a/ash a/lab/birch b/ash")),
            ("ash", Ok("a/ash b/ash")),
            ("b/ash lab/birch a/lab/birch", Ok("b/ash a/lab/birch")),
            ("ash oak", Err("`oak` is not configured")),
            ("cedar", Err("set-model a cedar --enable")),
            ("c/ash", Err("no key")),
            ("elm", Err("d is disabled")),
        ] {
            let names: Vec<_> = names.split_whitespace().map(String::from).collect();
            match (select(&providers, &names), expected) {
                (Ok(models), Ok(ids)) => {
                    assert_eq!(models.iter().map(Model::id).collect::<Vec<_>>().join(" "), ids);
                }
                (Err(error), Err(part)) => assert!(error.cause().contains(part), "{error:?}"),
                (found, _) => panic!("{names:?} gave {found:?}"),
            }
        }
    }
}
