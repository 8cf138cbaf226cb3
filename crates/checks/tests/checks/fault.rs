use cadre_checks::{
    Diagnosis, EnvironmentFault, Failure, ProjectContext, Test, Tests, declared_packages,
};

use crate::Project;

fn diagnose(output: &str, tests: &[Test], goal: &str) -> Option<Diagnosis> {
    let tree = Project::of(&[
        ("requirements.txt", "PyYAML\nrequests>=2"),
        ("package.json", r#"{"devDependencies": {"@a/b": "1"}}"#),
    ]);
    let ignored = ["settings.local", "app/_fast.abi3.so", "data/", "out.txt"].map(String::from);
    let by_id = tests.iter().enumerate().map(|(id, test)| (id.to_string(), test.clone())).collect();
    let around = ProjectContext {
        tree: &tree,
        packages: &declared_packages(&tree),
        ignored: &ignored,
        owner_has: &|path| path != "data/new.csv",
        goal,
    };
    let tests = &Tests { by_id, ..Tests::default() };
    let was_blocked = output.contains("/blocked/");
    cadre_checks::diagnose(&Failure { dir: "", output, tests, was_blocked }, &around)
}

#[test]
fn each_kind_of_fault_is_named() {
    let offline = "b.go:3:8: b.org/b@v1.0.0: module lookup disabled by GOPROXY=off";
    for (output, fault) in [
        ("/usr/bin/python3: No module named pytest", EnvironmentFault::Runner("pytest".into())),
        ("> jest\n\nsh: 1: jest: not found\n", EnvironmentFault::Runner("jest".into())),
        ("make: cargo: No such file or directory", EnvironmentFault::Toolchain("cargo".into())),
        ("ModuleNotFoundError: No module named 'yaml'", EnvironmentFault::Package("PyYAML".into())),
        ("Error: Cannot find module '@a/b/c'", EnvironmentFault::Package("@a/b".into())),
        (offline, EnvironmentFault::Downloads(offline.into())),
        (
            "OSError: [Errno 30] Read-only file system: '/opt/a'",
            EnvironmentFault::ReadOnly("/opt/a".into()),
        ),
        ("cat: /blocked/a: Permission denied", EnvironmentFault::Denied("/blocked/a".into())),
        (
            "cat: settings.local: No such file or directory",
            EnvironmentFault::IgnoredFile("settings.local".into()),
        ),
        (
            "ENOENT: no such file, open './data/a.csv'",
            EnvironmentFault::IgnoredFile("data/a.csv".into()),
        ),
        ("No module named 'app._fast'", EnvironmentFault::IgnoredFile("app/_fast.abi3.so".into())),
    ] {
        assert_eq!(diagnose(output, &[], "Fix it"), Some(Diagnosis { fault, is_final: true }));
    }
}

#[test]
fn what_the_work_may_be_to_write_is_no_fault() {
    for output in [
        "ModuleNotFoundError: No module named 'geometry'",
        "No module named 'requests.new_part'",
        "Error: Cannot find module './geometry'",
        "sh: 1: geometry: not found",
        "No such file or directory: 'data/new.csv'",
        "ConnectionRefusedError: [Errno 111] Connection refused",
        "PermissionError: [Errno 13] Permission denied: '/etc/shadow'",
    ] {
        assert_eq!(diagnose(output, &[], "Fix it"), None, "{output}");
    }
}

#[test]
fn a_run_that_could_work_is_only_warned() {
    let absent = "No module named 'requests'";
    let [unloadable, other] =
        [absent, "No module named 'geometry'"].map(|text| Test::Unloadable { text: text.into() });
    let is_final = |output, tests: &[Test], goal| diagnose(output, tests, goal).unwrap().is_final;
    assert!(is_final(absent, std::slice::from_ref(&unloadable), "Fix it"));
    assert!(!is_final(absent, &[unloadable.clone(), Test::Passed], "Fix it"));
    assert!(!is_final(absent, &[unloadable, other], "Fix it"));
    assert!(!is_final(absent, &[], "Do without requests."));
    assert!(is_final("No module named pytest", &[], "Make pytest pass"));
    assert!(!is_final("No module named pytest", &[], "Add pytest to the requirements"));
    assert!(!is_final("No such file or directory: 'out.txt'", &[], "Fix it"));
}
