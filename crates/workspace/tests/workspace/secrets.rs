use cadre_secrets::first_mask;
use cadre_workspace::{FileError, FileOperation};

use crate::Project;

fn token() -> String {
    format!("ghp_{}", "r8Wd3Hn6Vc1Y".repeat(3))
}

fn shown(project: &Project, path: &str) -> String {
    project.files.read(path, None, None, 10_000).unwrap().text
}

#[test]
fn no_tool_shows_a_piece_of_a_key_wherever_it_cuts() {
    for padding in (0..240).step_by(7) {
        let line = format!("needle = ['{}', '{}', 1]\n", "a".repeat(padding), token());
        let project = Project::of(&[("a.py", &line)]);
        let files = &project.files;
        let texts = [
            files.search("needle", None, 1000).unwrap(),
            files.search("ghp_r8", None, 1000).unwrap(),
            files.read("a.py", None, None, 250).unwrap().text,
            files.plan_edit("a.py", "needle = 2", "x", None).unwrap_err().to_string(),
            files.plan_edit("a.py", "1]", "1", None).unwrap().summary,
            files.diff(&files.plan_write("a.py", "x = 1\n").unwrap()),
        ];
        assert!(
            texts.iter().all(|text| !text.contains("ghp_") && !text.contains("Vc1Y")),
            "{texts:?}"
        );
    }
}

#[test]
fn an_edit_a_patch_and_a_rewrite_beside_a_mask_keep_the_secret() {
    let real = format!("# é\r\nconnect('{}', wait=1)\r\n", token());
    for way in 0..3 {
        let project = Project::of(&[("a.py", &real)]);
        let (files, text) = (&project.files, shown(&project, "a.py"));
        let old = text.lines().nth(1).unwrap();
        let new = old.replace("wait=1", "wait=2");
        let patch = format!("--- a/a.py\n+++ b/a.py\n@@\n-{old}\n+{new}\n");
        project.apply(&match way {
            0 => vec![files.plan_edit("a.py", old, &new, None).unwrap()],
            1 => files.plan_patch(&patch, None).unwrap(),
            _ => vec![files.plan_write("a.py", &text.replace(old, &new)).unwrap()],
        });
        assert_eq!(project.get("a.py"), real.replace("wait=1", "wait=2"));
        assert!(matches!(project.write("copy.py", &text), Err(FileError::Mask { .. })));
    }
}

#[test]
fn a_dotenv_file_can_be_edited_but_its_values_cannot_be_read_or_moved_into_sight() {
    let project =
        Project::of(&[("app/.env", "PIN=7319\nDEBUG=0\n"), (".env.example", "PIN=1234\n")]);
    let text = shown(&project, "app/.env");
    assert_eq!(text.lines().next().unwrap(), format!("PIN={}", first_mask(&text).unwrap()));
    assert_eq!(project.files.search("PIN=7", None, 1000).unwrap().get(..10), Some("No matches"));
    assert_eq!(shown(&project, ".env.example"), "PIN=1234\n");

    project.edit("app/.env", "DEBUG=0", "DEBUG=1", None).unwrap();
    project.write("app/.env", &(shown(&project, "app/.env") + "PORT=80\n")).unwrap();
    assert_eq!(project.get("app/.env"), "PIN=7319\nDEBUG=1\nPORT=80\n");

    let moved = |from: &str, to: &str| {
        project.files.plan_operations(&[FileOperation::Move { from: from.into(), to: to.into() }])
    };
    assert!(matches!(moved("app/.env", "notes.txt"), Err(FileError::Unhides { .. })));
    assert!(moved("app", "web").is_ok());
}

#[test]
fn a_hidden_file_is_not_read_written_searched_listed_or_mapped() {
    let project =
        Project::of(&[("deploy/id_rsa", "needle\n"), (".ssh/tool.py", "def needle(): ...\n")]);
    let files = &project.files;
    for path in ["deploy/id_rsa", ".SSH/tool.py"] {
        assert!(matches!(files.read(path, None, None, 1000), Err(FileError::Hidden { .. })));
        assert!(matches!(files.plan_write(path, "x"), Err(FileError::Hidden { .. })));
        assert!(!files.search("needle", Some(path), 1000).unwrap().contains("needle"));
    }
    assert_eq!(files.list(None, 1000).unwrap(), "There are no files here yet.");
    assert!(files.project_files().is_empty());
}
