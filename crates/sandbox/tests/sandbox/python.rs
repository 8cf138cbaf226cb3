//! Wherever an environment is kept, and however the project is installed in it, a job imports the worktree's code.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use cadre_sandbox::{Containment, Job};

use crate::rig::{Rig, names_in, passes, sandboxes_and_bare, write};

const CODE: &str = "import app, dependency; print(app.WHOSE)";

fn python(code: &str, argument: &Path) -> String {
    let output =
        Command::new("/usr/bin/python3").args(["-c", code]).arg(argument).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// A project in `folder`, of which the owner and the worktree have different versions.
fn project(folder: &str) -> Rig {
    let rig = Rig::new();
    for (top, whose) in [(&rig.project, "owner"), (&rig.worktree, "worktree")] {
        let code = format!("WHOSE = '{whose}'");
        write(&top.join(folder), &[("src/app.py", &code), ("pyproject.toml", "")]);
    }
    rig
}

/// Makes an environment with a dependency and a `tool`, and returns its `site-packages`.
fn venv(prefix: &Path) -> PathBuf {
    python("import sys, venv; venv.create(sys.argv[1], symlinks=True)", prefix);
    let site = prefix.join("lib").join(&names_in(&prefix.join("lib"))[0]).join("site-packages");
    write(&site, &[("dependency/__init__.py", "")]);
    write(prefix, &[("bin/tool", &format!("#!{}/bin/python\n{CODE}", prefix.display()))]);
    site
}

fn editable(prefix: &Path, project: &Path) {
    write(&venv(prefix), &[("app.pth", project.join("src").to_str().unwrap())]);
}

fn poetrys_place(rig: &Rig, store: &str, project: &Path) -> PathBuf {
    let name = "import base64, hashlib, sys
digest = base64.urlsafe_b64encode(hashlib.sha256(sys.argv[1].encode()).digest()).decode()
print('app-%s-py%d.%d' % (digest[:8], *sys.version_info[:2]))";
    rig.home.join(store).join(python(name, project))
}

fn probe(rig: &Rig, variables: &[(&str, &str)]) -> Job {
    let mut job = rig.shell(&format!("set -e; python3 -Ic '{CODE}'; tool"));
    job.env.extend(variables.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
    job
}

async fn uses_the_worktree(job: &Job) {
    for containment in sandboxes_and_bare().await {
        assert_eq!(passes(&containment, job).await, "worktree\nworktree\n", "{containment:?}");
    }
}

#[tokio::test]
async fn every_kind_of_install_leads_to_the_worktree() {
    let finder = "import sys\nMAPPING = {'app': 'PROJECT/src'}\nsys.path.append(MAPPING['app'])";
    let kinds: [&[(&str, &str)]; 5] = [
        &[("_app.pth", "PROJECT/src")],
        &[("_app.pth", "PROJECT-link/src\n")],
        &[("app.egg-link", "PROJECT/src\n."), ("easy-install.pth", "PROJECT/src\n")],
        &[
            ("__editable__.app.pth", "import __editable___app_finder"),
            ("__editable___app_finder.py", finder),
        ],
        &[
            ("app.py", "WHOSE = 'a copy'"),
            ("app-1.dist-info/RECORD", "app.py,,\n"),
            ("app-1.dist-info/direct_url.json", r#"{"url": "file://PROJECT", "dir_info": {}}"#),
        ],
    ];
    for files in kinds {
        let rig = project("");
        symlink("project", rig.home.join("project-link")).unwrap();
        let outside = rig.home.join("envs/app");
        for (prefix, lent) in [(&outside, &[][..]), (&rig.project.join(".venv"), &[".venv"])] {
            let site = venv(prefix);
            for (name, text) in files {
                write(&site, &[(name, &text.replace("PROJECT", rig.project.to_str().unwrap()))]);
            }
            let job = probe(&rig, &[("VIRTUAL_ENV", prefix.to_str().unwrap())]);
            uses_the_worktree(&rig.lending(lent, job)).await;
            assert_eq!(names_in(&rig.worktree), [".git", "pyproject.toml", "src"]);
        }
    }
}

#[tokio::test]
async fn an_environment_is_found_wherever_it_is_kept() {
    for variable in ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "PATH"] {
        let rig = project("");
        let prefix = rig.home.join("elsewhere");
        editable(&prefix, &rig.project);
        let rest = if variable == "PATH" { "/bin:/usr/bin:/bin" } else { "" };
        let job = probe(&rig, &[(variable, &format!("{}{rest}", prefix.display()))]);
        uses_the_worktree(&rig.lending(&[], job)).await;
    }

    let rig = project("");
    editable(&rig.home.join("central"), &rig.project);
    symlink(rig.home.join("central"), rig.project.join(".venv")).unwrap();
    uses_the_worktree(&rig.lending(&[".venv"], probe(&rig, &[]))).await;
}

#[tokio::test]
async fn a_check_in_a_sub_project_gets_that_projects_environment() {
    for is_poetrys in [false, true] {
        let rig = project("api");
        let api = rig.project.join("api");
        write(&api, &[("poetry.toml", "[virtualenvs]\npath = '~/stored'")]);
        let prefix = if is_poetrys { poetrys_place(&rig, "stored", &api) } else { api.join("env") };
        editable(&prefix, &api);
        fs::remove_dir_all(venv(&rig.project.join(".venv")).join("dependency")).unwrap();
        let job = Job { workdir: rig.worktree.join("api"), ..probe(&rig, &[]) };
        uses_the_worktree(&rig.lending(&[".venv", "api/env"], job)).await;
    }
}

#[tokio::test]
async fn an_install_with_no_virtual_environment_leads_to_the_worktree() {
    let rig = project("");
    let where_users = "import os, sys; os.environ['HOME'] = sys.argv[1]; import sysconfig
print(sysconfig.get_path('purelib', sysconfig.get_preferred_scheme('user')))";
    let site = PathBuf::from(python(where_users, &rig.home));
    write(&site, &[("dependency.py", ""), ("app.pth", rig.project.join("src").to_str().unwrap())]);
    let bin = site.ancestors().find(|it| it.ends_with("lib")).unwrap().with_file_name("bin");
    write(&bin, &[("tool", &format!("#!/usr/bin/python3\n{CODE}"))]);
    let job = probe(&rig, &[("PATH", &format!("{}:/usr/bin:/bin", bin.display()))]);
    uses_the_worktree(&rig.lending(&[], job)).await;
}

#[tokio::test]
async fn with_no_sandbox_even_an_environment_that_was_not_found_leads_to_the_worktree() {
    let rig = project("");
    let prefix = rig.home.join("unknown");
    editable(&prefix, &rig.project);
    write(&rig.worktree, &[("hooks/sitecustomize.py", "print('own hook')")]);
    let job = rig.shell("PYTHONPATH=$PYTHONPATH:hooks \"$OWNER/unknown/bin/tool\"");
    assert_eq!(passes(&Containment::Bare, &rig.lending(&[], job)).await, "own hook\nworktree\n");
}

#[tokio::test]
async fn what_a_job_installs_stays_out_of_an_environment_kept_elsewhere() {
    let rig = project("");
    let prefix = rig.home.join("elsewhere");
    let site = venv(&prefix);
    let mut job =
        rig.shell("set -e; cd \"$VIRTUAL_ENV\"/lib/*/site-packages; test ! -e new; touch new");
    job.env.insert("VIRTUAL_ENV".into(), prefix.to_str().unwrap().into());
    for containment in sandboxes_and_bare().await {
        passes(&containment, &rig.lending(&[], job.clone())).await;
    }
    assert_eq!(names_in(&site), ["dependency"]);
}

#[tokio::test]
async fn a_job_in_the_owners_folder_gets_the_environment_itself() {
    for is_poetrys in [false, true] {
        let rig = project("");
        let store = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let stored = poetrys_place(&rig, &format!("{store}/pypoetry/virtualenvs"), &rig.project);
        editable(&if is_poetrys { stored } else { rig.project.join(".venv") }, &rig.project);
        let mut job = Job { workdir: rig.project.clone(), ..probe(&rig, &[]) };
        (job.access.write, job.access.is_owners_folder) = (vec![rig.project.clone()], true);
        for containment in sandboxes_and_bare().await {
            assert_eq!(passes(&containment, &job).await, "owner\nowner\n");
        }
    }
}

#[tokio::test]
async fn a_projects_files_cannot_choose_what_runs_outside_the_sandbox() {
    let rig = project("");
    let shim = "#!/bin/sh\necho \"$PWD $PYENV_VERSION\" >> \"$OWNER/asked\"";
    write(&rig.home, &[("shims/python3", shim)]);
    let mut job = rig.lending(&[], rig.shell("true"));
    job.env.insert("PATH".into(), format!("{}/shims:/bin", rig.home.display()));
    for version in ["../../project", "3.12.1", "3.12.1"] {
        write(&rig.project, &[(".python-version", version)]);
        passes(&Containment::Bare, &job).await;
    }
    assert_eq!(fs::read_to_string(rig.home.join("asked")).unwrap(), "/ \n/ 3.12.1\n");
}
