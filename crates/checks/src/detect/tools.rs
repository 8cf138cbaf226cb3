//! The tools that one manifest is enough to recognise.

use cadre_org::Check;

use super::{COMPILED, Detected, HasProgram, INTERPRETED, detected};
use crate::tree::{Tree, package_scripts, split};

const GRADLE_FILES: [&str; 4] =
    ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
const PHPUNIT_FILES: [&str; 3] = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
const SOLUTIONS: [&str; 2] = [".sln", ".slnx"];
const DOTNET_PROJECTS: [&str; 3] = [".csproj", ".fsproj", ".vbproj"];

/// Whether a file of this name may make its folder a project of one of these tools.
pub(super) fn is_marker(name: &str) -> bool {
    let plain = ["package.json", "Cargo.toml", "go.mod", "pom.xml", "CMakeLists.txt", "Gemfile"];
    plain.iter().chain(&GRADLE_FILES).chain(&PHPUNIT_FILES).any(|marker| *marker == name)
        || SOLUTIONS.iter().chain(&DOTNET_PROJECTS).any(|ending| name.ends_with(ending))
}

/// What must be installed for a detected check to run.
pub(super) fn program(check: &Check) -> Option<&str> {
    match check.command.as_slice() {
        [shell, _, script] if shell == "sh" => script.split(' ').next(),
        words => words.first().map(String::as_str),
    }
}

pub(super) fn node_script(tree: &dyn Tree) -> Option<String> {
    let script = package_scripts(tree, "package.json").remove("test")?;
    (!script.trim().is_empty() && !script.contains("no test specified")).then_some(script)
}

/// `workspace` is the folder that holds the lock file: `tree`, or one above it.
pub(super) fn node(
    tree: &dyn Tree,
    workspace: &dyn Tree,
    has_program: HasProgram,
) -> Option<Detected> {
    node_script(tree)?;
    let package = workspace.read("package.json").unwrap_or_default();
    let is_used = |manager: &str, lock: &str| {
        workspace.has(lock) || package.contains(&format!("\"{manager}@"))
    };
    // npm can run the script of a project that another manager installed.
    let manager = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock")]
        .into_iter()
        .find(|(manager, lock)| is_used(manager, lock) && has_program(manager))
        .map_or("npm", |(manager, _)| manager);
    let found =
        detected(manager, &[manager, "test"], INTERPRETED, "package.json has a test script");
    let needs_node_modules = tree.read("package.json")?.to_lowercase().contains("dependencies\"");
    Some(Detected { needs_node_modules, ..found })
}

pub(super) fn cargo(tree: &dyn Tree) -> Option<Detected> {
    let manifest = tree.read("Cargo.toml")?;
    let mut command = vec!["cargo", "test", "--offline", "--no-fail-fast"];
    if manifest.contains("[workspace") && !manifest.contains("default-members") {
        command.push("--workspace");
    }
    Some(detected("cargo", &command, COMPILED, "Cargo.toml"))
}

pub(super) fn go(tree: &dyn Tree) -> Option<Detected> {
    tree.has("go.mod").then(|| detected("go", &["go", "test", "./..."], COMPILED, "go.mod"))
}

pub(super) fn maven(tree: &dyn Tree, has_program: HasProgram) -> Option<Detected> {
    // The wrapper is second choice, because it may need to download Maven.
    let program = if !has_program("mvn") && tree.has("mvnw") { "./mvnw" } else { "mvn" };
    tree.has("pom.xml").then(|| {
        detected("maven", &[program, "--batch-mode", "--offline", "test"], COMPILED, "pom.xml")
    })
}

pub(super) fn gradle(tree: &dyn Tree) -> Option<Detected> {
    let file = GRADLE_FILES.into_iter().find(|file| tree.has(file))?;
    // A build seldom works with any version but its wrapper's.
    let program = if tree.has("gradlew") { "./gradlew" } else { "gradle" };
    let command = [program, "test", "--offline", "--no-daemon", "--continue", "--console=plain"];
    Some(
        detected("gradle", &command, COMPILED, file).reporting_to("**/build/test-results/**/*.xml"),
    )
}

pub(super) fn cmake(tree: &dyn Tree) -> Option<Detected> {
    // ctest finds tests only where the top file turns them on.
    let lists = tree.read("CMakeLists.txt")?.to_ascii_lowercase().replace(' ', "");
    let script = "cmake -S . -B build/tmp && cmake --build build/tmp --config Debug && \
                  ctest --test-dir build/tmp -C Debug --output-on-failure --output-junit junit.xml";
    (lists.contains("enable_testing(") || lists.contains("include(ctest)")).then(|| {
        detected("cmake", &["sh", "-c", script], COMPILED, "CMakeLists.txt turns testing on")
            .reporting_to("build/tmp/junit.xml")
    })
}

pub(super) fn dotnet(tree: &dyn Tree) -> Option<Detected> {
    let ending_in = |endings: &'static [&str]| {
        tree.paths().iter().filter(move |path| endings.iter().any(|it| path.ends_with(it)))
    };
    let is_for_tests = |path: &&String| {
        let marks =
            ["Microsoft.NET.Test.Sdk", "IsTestProject", "MSTest", "xunit", "NUnit", "TUnit"];
        tree.read(path).is_some_and(|text| marks.iter().any(|mark| text.contains(mark)))
    };
    let is_at_top = |path: &&String| split(path).0.is_empty();
    let file = ending_in(&SOLUTIONS)
        .find(is_at_top)
        .filter(|_| ending_in(&DOTNET_PROJECTS).any(|path| is_for_tests(&path)))
        .or_else(|| ending_in(&DOTNET_PROJECTS).filter(is_at_top).find(is_for_tests))?;
    Some(detected("dotnet", &["dotnet", "test", file, "--nologo"], COMPILED, file))
}

pub(super) fn rspec(tree: &dyn Tree) -> Option<Detected> {
    let is_spec = |path: &&String| path.starts_with("spec/") && path.ends_with("_spec.rb");
    let evidence = format!("specs such as {}", tree.paths().iter().find(is_spec)?);
    let Some(gemfile) = tree.read("Gemfile") else {
        return Some(detected("rspec", &["rspec"], INTERPRETED, evidence));
    };
    let mut command = vec!["bundle", "exec", "rspec"];
    if !gemfile.contains("rspec_junit_formatter") {
        return Some(detected("rspec", &command, INTERPRETED, evidence));
    }
    let report = "build/tmp/rspec.xml";
    command.extend(["--format", "progress", "--format", "RspecJunitFormatter", "--out", report]);
    Some(detected("rspec", &command, INTERPRETED, evidence).reporting_to(report))
}

pub(super) fn phpunit(tree: &dyn Tree) -> Option<Detected> {
    let file = PHPUNIT_FILES.into_iter().find(|file| tree.has(file))?;
    let is_vendored = tree.read("composer.json").is_some_and(|text| text.contains("phpunit/"));
    let program = if is_vendored { "vendor/bin/phpunit" } else { "phpunit" };
    let report = "build/tmp/phpunit.xml";
    let command = [program, "--log-junit", report];
    Some(detected("phpunit", &command, INTERPRETED, file).reporting_to(report))
}
