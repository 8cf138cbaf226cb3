use std::fs;
use std::os::unix::fs::symlink;

use cadre_sandbox::{Containment, Job, Lent, python, run};

use crate::rig::{
    Rig, blocked, eventually, names_in, passes, sandboxes, sandboxes_and_bare, write,
};

fn borrowing(rig: &Rig, folder: &str, mut job: Job) -> Job {
    job.access.lend.push(Lent { from: rig.project.join(folder), to: rig.worktree.join(folder) });
    job
}

#[tokio::test]
async fn editable_installs_and_scripts_use_the_worktrees_code() {
    let rig = Rig::new();
    let venv = rig.project.join(".venv");
    passes(
        &Containment::Bare,
        &rig.job(&["python3", "-m", "venv", "--without-pip", venv.to_str().unwrap()]),
    )
    .await;
    let packages =
        venv.join("lib").read_dir().unwrap().next().unwrap().unwrap().path().join("site-packages");
    let finder = format!("MAPPING = {{'app': {:?}}}", rig.project.join("src"));
    write(
        &packages,
        &[("app.pth", rig.project.join("src").to_str().unwrap()), ("dependency/__init__.py", "")],
    );
    write(&packages, &[("__editable___app_finder.py", &finder)]);
    let code = "import app, dependency, __editable___app_finder as f; print(app.WHOSE, 'work' in f.MAPPING['app'])";
    write(&venv, &[("bin/tool", &format!("#!{}/bin/python\n{code}", venv.display()))]);
    write(&rig.project, &[("src/app.py", "WHOSE = 'owner'")]);
    write(&rig.worktree, &[("src/app.py", "WHOSE = 'worktree'")]);
    let interpreter = python(&rig.job(&[]).env, &rig.project).unwrap();
    assert_eq!(interpreter, venv.join("bin/python"));

    for containment in sandboxes_and_bare().await {
        for argv in
            [&[interpreter.to_str().unwrap(), "-c", code][..], &["python", "-c", code], &["tool"]]
        {
            let output = passes(&containment, &borrowing(&rig, ".venv", rig.job(argv))).await;
            assert_eq!(output, "worktree True\n", "{containment:?} {argv:?}");
        }
        assert_eq!(names_in(&rig.worktree), [".git", "src"]);
    }
}

#[tokio::test]
async fn npm_uses_the_owners_packages_and_the_worktrees_workspaces() {
    let rig = Rig::new();
    if !rig.has("npm") {
        return;
    }
    let runner = "#!/usr/bin/env node\nrequire('helper'); require(process.cwd() + '/test.js')";
    let modules = rig.project.join("node_modules");
    write(
        &modules,
        &[
            ("runner/cli.js", runner),
            ("helper/index.js", ""),
            (".cache/old", ""),
            (".bin/.keep", ""),
        ],
    );
    fs::create_dir(modules.join("@app")).unwrap();
    symlink("../runner/cli.js", modules.join(".bin/runner")).unwrap();
    symlink("../../packages/core", modules.join("@app/core")).unwrap();
    write(&rig.project, &[("packages/core/index.js", "module.exports = 'owner'")]);
    write(&rig.worktree, &[("packages/core/index.js", "module.exports = 'worktree'")]);
    let test = "require('fs').mkdirSync('node_modules/.cache/new', {recursive: true}); console.log(require('@app/core'))";
    write(
        &rig.worktree,
        &[("package.json", r#"{"scripts": {"test": "runner"}}"#), ("test.js", test)],
    );

    for containment in sandboxes_and_bare().await {
        let output = passes(
            &containment,
            &borrowing(&rig, "node_modules", rig.job(&["npm", "test", "--silent"])),
        )
        .await;
        assert_eq!(output, "worktree\n", "{containment:?}");
        assert_eq!(names_in(&modules.join(".cache")), ["old"]);
    }
}

#[tokio::test]
async fn what_is_lent_cannot_be_changed() {
    let rig = Rig::new();
    write(&rig.project, &[("node_modules/a/index.js", "intact")]);
    let script = "cat node_modules/a/index.js; exec 2>/dev/null; echo x > node_modules/a/index.js; rm -rf node_modules/a/*";
    for sandbox in sandboxes().await {
        let finished =
            run(&sandbox, &borrowing(&rig, "node_modules", rig.shell(script))).await.unwrap();
        assert_eq!(finished.output, "intact");
        assert_eq!(
            fs::read_to_string(rig.project.join("node_modules/a/index.js")).unwrap(),
            "intact"
        );
    }
}

#[tokio::test]
async fn a_worktrees_own_dependencies_are_used_and_kept() {
    let rig = Rig::new();
    write(&rig.project, &[("node_modules/a", "lent")]);
    write(&rig.worktree, &[("node_modules/a", "own")]);
    let job = borrowing(&rig, "node_modules", rig.shell("cat node_modules/a"));
    for _ in 0..2 {
        assert_eq!(passes(&Containment::Bare, &job).await, "own");
    }
}

#[tokio::test]
async fn a_loan_lasts_until_its_last_job_ends() {
    let rig = Rig::new();
    write(&rig.project, &[("node_modules/a", "lent")]);
    let slow = borrowing(
        &rig,
        "node_modules",
        rig.shell("touch up; until [ -e go ]; do sleep 0.05; done; cat node_modules/a"),
    );
    tokio::join!(passes(&Containment::Bare, &slow), async {
        eventually("the slow job starts", || rig.worktree.join("up").exists()).await;
        passes(
            &Containment::Bare,
            &borrowing(&rig, "node_modules", rig.shell("cat node_modules/a")),
        )
        .await;
        write(&rig.worktree, &[("go", "")]);
    });
    assert!(!rig.worktree.join("node_modules").exists());
}

#[tokio::test]
async fn nothing_is_lent_through_a_link_that_leaves_the_worktree() {
    let rig = Rig::new();
    write(&rig.project, &[("web/node_modules/a", "")]);
    write(&rig.home, &[("outside/file", "")]);
    symlink(rig.home.join("outside"), rig.worktree.join("web")).unwrap();
    let job = borrowing(&rig, "web/node_modules", rig.shell("ls \"$OWNER/outside\""));
    assert_eq!(passes(&Containment::Bare, &job).await, "file\n");
}

#[tokio::test]
async fn a_lent_interpreter_that_is_no_interpreter_opens_nothing() {
    let rig = Rig::new();
    write(&rig.home, &[("secret", "planted")]);
    write(&rig.project, &[(".venv/pyvenv.cfg", ""), (".venv/bin/activate", "")]);
    symlink(rig.home.join("secret"), rig.project.join(".venv/bin/python")).unwrap();
    for sandbox in sandboxes().await {
        blocked(&sandbox, &borrowing(&rig, ".venv", rig.shell("cat \"$OWNER/secret\""))).await;
    }
}
