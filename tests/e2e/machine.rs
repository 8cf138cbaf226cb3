//! One run cannot sink the machine, or sway another through a cache.

use std::path::PathBuf;

use cadre_tests::*;
use serde_json::json;

const TESTS: &str = "python3 -m unittest";

fn checked_by(script: &str) -> Repo {
    Repo::broken_with_check(&["sh", "-c", script])
}

fn caches(cadre: &Cadre) -> Vec<PathBuf> {
    files_under(cadre.home().join("cache"))
}

fn holds(cadre: &Cadre, name: &str) -> usize {
    caches(cadre).iter().filter(|path| path.ends_with(name)).count()
}

#[test]
fn a_check_over_a_limit_fails_with_the_setting_that_raises_it() {
    let hogs = [
        ("max_disk", "head -c 70000000 /dev/zero > big; sleep 300"),
        ("max_memory", "python3 -c 'import time; x = b\"x\" * 90_000_000; time.sleep(300)'"),
    ];
    for (setting, hog) in hogs {
        let provider = Provider::playing(Script::fixing());
        let mut cadre = Cadre::using(&provider);
        cadre.set_setting("sandbox", json!({ "mode": "off", setting: "50m" }));

        let said =
            cadre.job("solo", &checked_by(&format!("{TESTS} && {{ {hog}; }}")), &[]).exits(1);

        assert_has!(said.text(), "limit of 50 MiB", &format!("settings.sandbox.{setting}"));
        assert!(!cadre.workspace().join("big").exists());
    }
}

#[test]
fn what_one_run_leaves_in_a_cache_no_other_run_sees() {
    let folders = "\"$CARGO_TARGET_DIR\" \"$GOCACHE\" $XDG_CACHE_HOME $GRADLE_USER_HOME";
    let repo = checked_by(&format!(
        "for it in {folders}; do mkdir -p \"$it\"; cat \"$it/mark\"; echo \"mark of $(basename \"${{PWD%/*}}\")\" > \"$it/mark\"; done; {TESTS}"
    ));
    let provider = Provider::playing(Script::engineer([]));
    let cadre = Cadre::using(&provider);
    cadre.job("solo", &repo, &[]);
    let mark = format!("mark of {}", cadre.last()["id"].as_str().unwrap());
    let first = caches(&cadre).into_iter().find(|path| path.ends_with("mark")).unwrap();
    assert_has!(read(cadre.home().join("cache").join(first)), &mark);

    cadre.job("solo", &repo, &[]);

    assert_has!(cadre.last().to_string(), "mark: No such file");
    assert_lacks!(cadre.last().to_string(), &mark);
}

#[test]
fn caches_go_with_cleanup_discard_and_prune_but_not_from_under_a_live_run() {
    let repo = checked_by(&format!("mkdir -p \"$GOCACHE\"; : > \"$GOCACHE/built\"; {TESTS}"));
    for command in [
        &["runs", "cleanup", "--yes"][..],
        &["discard", "ID", "--yes"],
        &["runs", "prune", "--keep", "0", "--yes"],
    ] {
        let provider = Provider::playing(Script::engineer([]));
        let cadre = Cadre::using(&provider);
        let old =
            ["0123456789abcdef/shared/a", "0123456789abcdef.members/worktrees/b", "skills/kept"];
        let free = |id: &str| {
            old.iter().for_each(|path| write(cadre.home().join("cache").join(path), ""));
            let typed: Vec<_> =
                command.iter().map(|word| if *word == "ID" { id } else { word }).collect();
            cadre.ctl(&typed).succeeds();
        };
        cadre.job("solo", &repo, &[]);
        let ended = cadre.last()["id"].as_str().unwrap().to_owned();
        let hold = provider.hold(|_| true);
        let live = cadre.start_job("solo", &repo, &[]);
        hold.wait_for_call();
        assert_eq!(holds(&cadre, "built"), 2);

        free(&ended);
        assert_eq!(holds(&cadre, "built"), 1, "{command:?}");

        hold.release();
        live.finish();
        wait_until("the caches to go", || {
            // The worker lets go of its cache just after the run has ended.
            if holds(&cadre, "built") > 0 {
                free(cadre.last()["id"].as_str().unwrap());
            }
            caches(&cadre).len() == 1
        });
        assert_eq!(holds(&cadre, "kept"), 1);
    }
}

#[test]
fn the_oldest_cache_goes_at_the_cap_and_its_downloads_are_fetched_again() {
    let repo = Repo::broken();
    let checks = json!({
        "setup": ["sh", "-c", "mkdir -p \"$GOCACHE\"; head -c 3000000 /dev/zero > \"$GOCACHE/module\""],
        "checks": [{ "name": "tests", "command": ["sh", "-c", "test -e \"$GOCACHE/module\""] }],
    });
    repo.commit(&[(".cadre/checks.yaml", &checks.to_string())]);
    let note = || [Reply::write("NOTES.md", "Looked.\n"), Reply::say("Done.")];
    let work = note().into_iter().chain(note()).chain([Repo::fix()]);
    let provider = Provider::playing(Script::engineer(work));
    let mut cadre = Cadre::using(&provider);
    cadre.set_setting("sandbox", json!({ "max_cache": "5m" }));
    cadre.job("solo", &repo, &[]);
    let first = cadre.last()["id"].as_str().unwrap().to_owned();

    cadre.job("solo", &repo, &[]);

    wait_until("the first cache to go", || {
        !cadre.home().join("cache/builds").join(&first).exists()
    });
    assert_eq!(holds(&cadre, "module"), 1);
    cadre.ctl(&["continue", &first, "Fix the area"]).succeeds();
}
