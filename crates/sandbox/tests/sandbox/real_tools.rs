//! Projects installed by the real package managers, as their owners would. Only the installs use a registry.

use std::path::Path;
use std::process::Command;

use cadre_sandbox::{Containment, Environment, Job};

use crate::rig::{Rig, passes, sandboxes_and_bare, skip, write};

const PNPM: &str = "pnpm@10.18.0";
const PYTHON_TEST: &str = "import app\ndef test_whose(): assert app.WHOSE == 'worktree'";

struct Owner {
    rig: Rig,
    env: Environment,
}

impl Owner {
    /// The owner and the worktree both have `files`, each with their own word for `WHOSE!`.
    fn of(files: &[(&str, &str)]) -> Option<Self> {
        let Ok(managers) = std::env::var("CADRE_TEST_MANAGERS") else {
            skip("CADRE_TEST_MANAGERS does not name a folder with uv and poetry");
            return None;
        };
        let rig = Rig::new();
        for (path, text) in files {
            write(&rig.project, &[(path, &text.replace("WHOSE!", "owner"))]);
            write(&rig.worktree, &[(path, &text.replace("WHOSE!", "worktree"))]);
        }
        let bin = rig.home.join(".local/bin");
        std::fs::create_dir_all(&bin).unwrap();
        for tool in ["uv", "poetry"] {
            std::os::unix::fs::symlink(Path::new(&managers).join(tool), bin.join(tool)).unwrap();
        }
        let mut env = rig.shell("").env;
        let node = cadre_sandbox::find_program("node", &rig.job(&[]).env).unwrap();
        let path = format!("{}:/usr/bin:/bin:{}", bin.display(), node.parent().unwrap().display());
        env.insert("PATH".into(), path);
        Some(Self { rig, env })
    }

    fn python(backend: &str, module: &str, folder: &str) -> Option<Self> {
        let project = format!(
            "[project]\nname = 'app'\nversion = '1'\ndescription = ''\nrequires-python = '>=3.10'\ndependencies = ['pytest']\n\
             [build-system]\nrequires = ['{backend}']\nbuild-backend = '{module}'\n"
        );
        let code = if backend == "setuptools" { "app" } else { "src/app" };
        Self::of(&[
            (&format!("{folder}pyproject.toml"), &project),
            (&format!("{folder}{code}/__init__.py"), "WHOSE = 'WHOSE!'"),
            (&format!("{folder}tests/test_app.py"), PYTHON_TEST),
        ])
    }

    fn runs(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.rig.project).envs(&self.env);
        let output = shell.env_remove("VIRTUAL_ENV").env_remove("CI").output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
    }

    fn put_on_path(&mut self, folder: &str) {
        let path = format!("{}:{}", self.rig.home.join(folder).display(), self.env["PATH"]);
        self.env.insert("PATH".into(), path);
    }

    /// `script` passes in the worktree, and leaves the owner's home as it was.
    async fn checks(&self, lent: &[&str], script: &str) {
        self.runs("touch ../.cadre/start");
        let mut job = Job { env: self.env.clone(), ..self.rig.shell(&format!("set -e; {script}")) };
        job.env.insert("CI".into(), "true".into());
        for containment in sandboxes_and_bare().await {
            passes(&containment, &self.rig.lending(lent, job.clone())).await;
        }
        self.runs("test -z \"$(find . -newer ../.cadre/start | tee /dev/stderr)\"");
    }
}

#[tokio::test]
#[ignore = "needs uv and PyPI; run by tests/run --full"]
async fn uv_runs_the_worktrees_code_whatever_builds_the_project() {
    for (backend, module) in [
        ("hatchling", "hatchling.build"),
        ("setuptools", "setuptools.build_meta"),
        ("flit_core", "flit_core.buildapi"),
        ("pdm-backend", "pdm.backend"),
    ] {
        let Some(mut owner) = Owner::python(backend, module, "") else { return };
        let script =
            "uv run pytest; uv run --locked pytest; uv run --frozen python -m pytest; pytest";
        owner.runs("uv sync; cp uv.lock ../.cadre/runs/1/work*");
        owner.checks(&[".venv"], script).await;

        let elsewhere = owner.rig.home.join("elsewhere");
        owner.env.insert("UV_PROJECT_ENVIRONMENT".into(), elsewhere.display().to_string());
        let options = if backend == "hatchling" { "--no-editable" } else { "" };
        owner.runs(&format!("rm -r .venv; uv sync {options}"));
        owner.checks(&[], script).await;
    }
}

#[tokio::test]
#[ignore = "needs Poetry and PyPI; run by tests/run --full"]
async fn poetry_runs_the_worktrees_code() {
    for (folder, script) in
        [("", "poetry run pytest; pytest"), ("api/", "cd api; poetry run pytest")]
    {
        let Some(owner) = Owner::python("poetry-core", "poetry.core.masonry.api", folder) else {
            return;
        };
        owner.runs(&format!("cd ./{folder}; POETRY_KEYRING_ENABLED=false poetry install"));
        owner.checks(&[], script).await;
    }
}

#[tokio::test]
#[ignore = "needs micromamba and conda-forge; run by tests/run --full"]
async fn a_conda_environment_runs_the_worktrees_code_active_or_not() {
    let Some(mut owner) = Owner::python("setuptools", "setuptools.build_meta", "") else { return };
    let Some(mamba) = cadre_sandbox::find_program("micromamba", &owner.rig.job(&[]).env) else {
        return skip("micromamba is missing");
    };
    owner.runs(&format!(
        "echo 'name: app' > environment.yml
         {} create -qy -r ../mamba -n app -c conda-forge python=3.12 pip pytest
         ../mamba/envs/app/bin/pip install -e .",
        mamba.display()
    ));
    let script = "pytest; python -m pytest; python -c 'import ssl, sqlite3'";
    owner.checks(&[], script).await;

    let by_name = format!("{} run -r ~/mamba -n app pytest", mamba.display());
    passes(&Containment::Bare, &owner.rig.lending(&[], owner.rig.shell(&by_name))).await;

    owner.runs("rm environment.yml");
    owner.put_on_path("mamba/envs/app/bin");
    owner
        .env
        .insert("CONDA_PREFIX".into(), owner.rig.home.join("mamba/envs/app").display().to_string());
    owner.checks(&[], &format!("{script}; poetry run pytest; uv run pytest")).await;
}

#[tokio::test]
#[ignore = "needs npm's registry; run by tests/run --full"]
async fn pnpm_runs_vitest_in_a_workspace_however_it_was_installed() {
    let top = format!(r#"{{"private": true, "packageManager": "{PNPM}"}}"#);
    let app = r#"{"name": "app", "type": "module", "scripts": {"test": "vitest --typecheck"},
        "dependencies": {"core": "workspace:*", "vitest": "3.2.4", "vite": "6", "typescript": "5"}}"#;
    let test = "import {test, expect} from 'vitest'; import {whose} from 'core';
        test('whose', () => expect(whose).toBe('worktree'))";
    let types = "import {test, expectTypeOf} from 'vitest'; import {whose} from 'core';
        test('type', () => expectTypeOf(whose).toEqualTypeOf<'worktree'>())";
    let options =
        r#"{"compilerOptions": {"module": "preserve", "skipLibCheck": true, "strict": true}}"#;
    // The standalone script fetches this same program, and has it run `setup`.
    let standalone = format!(
        "npm install --prefix ../download {}; SHELL=bash ../download/node_modules/.bin/pnpm setup --force; rm -r ../download",
        PNPM.replace("pnpm", "@pnpm/exe")
    );
    for (install, bin) in [
        (&*format!("npm install -g --prefix ../npm {PNPM}"), "npm/bin"),
        ("npm install -g --prefix ../npm pnpm@10.17.0", "npm/bin"),
        ("corepack enable --install-directory ../.local/bin pnpm", ".local/bin"),
        (&standalone, ".local/share/pnpm"),
    ] {
        let Some(mut owner) = Owner::of(&[
            ("package.json", &top),
            ("pnpm-workspace.yaml", "packages: [app, core]"),
            ("core/package.json", r#"{"name": "core", "main": "index.ts"}"#),
            ("core/index.ts", "export const whose = 'WHOSE!' as const"),
            ("app/package.json", app),
            ("app/tsconfig.json", options),
            ("app/a.test.ts", test),
            ("app/a.test-d.ts", types),
        ]) else {
            return;
        };
        owner.runs(install);
        owner.put_on_path(bin);
        owner.runs("pnpm install; cp pnpm-lock.yaml ../.cadre/runs/1/work*");
        owner.checks(&["node_modules", "app/node_modules"], "pnpm -r test").await;
    }
}
