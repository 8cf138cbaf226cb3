//! Every way to see or change a file goes through its encoding. `cadre-text` tests the rules.

use std::fs;

use cadre_workspace::FileError;
use encoding_rs::SHIFT_JIS;

use crate::Project;

const SOURCE: &str = "def 面積(幅):\n    # 長方形の面積を計算して表示する\n    return 幅\n\ndef area():\n    return '面積'\n";

#[test]
fn every_view_of_a_file_shows_its_text() {
    let utf16 = format!("\u{feff}{SOURCE}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [SHIFT_JIS.encode(SOURCE).0.into_owned(), utf16] {
        let project = Project::of(&[("other.py", "x = 1\n")]);
        project.put("shapes.py", bytes);
        let files = &project.files;
        assert_eq!(files.read("shapes.py", None, None, 999).unwrap().text, SOURCE);
        assert!(files.outline("shapes.py").unwrap().contains("1-3 面積"));
        assert!(files.search("計算", None, 999).unwrap().starts_with("shapes.py:2: # 長方形"));
        assert!(files.project_files()[1].read().unwrap().0.contains("面積"));
        let excerpts = files.definitions_called_in("File \"shapes.py\", line 6, in area", 3, 999);
        assert!(excerpts[0].text.contains("return '面積'"));
        let miss = project.edit("other.py", "def area():\n    return '面積'", "x", None);
        assert!(miss.unwrap_err().to_string().contains("That text is in shapes.py"));
    }
}

#[test]
fn an_edit_a_patch_and_a_rewrite_keep_a_second_spelling_and_a_malformed_byte() {
    let file = |value: &str| {
        [b"# coding: cp932\r\nx = '\x87\x90\xff' # ", &*SHIFT_JIS.encode(value).0, b"\r\n"].concat()
    };
    let project = Project::of(&[]);
    project.put("a.py", file("one"));
    assert_eq!(project.edit("a.py", "one", "二", None).unwrap(), file("二"));

    let patch = "@@\n-x = '≒\u{fffd}' # 二\n+x = '≒\u{fffd}' # 三\n";
    project.apply(&project.files.plan_patch(patch, Some("a.py")).unwrap());
    assert_eq!(fs::read(project.at("a.py")).unwrap(), file("三"));

    let rewritten = project.write("a.py", "# coding: cp932\nx = '≒\u{fffd}' # 四\n");
    assert_eq!(rewritten.unwrap(), file("四"));
    assert!(matches!(project.edit("a.py", "四", "é", None), Err(FileError::Unencodable { .. })));
}

#[test]
fn a_change_shows_only_its_own_lines_though_the_next_guess_may_differ() {
    let project = Project::of(&[]);
    project.put("a", SHIFT_JIS.encode("# 日本語\n# ファイルがなければ新しく作ります\n").0);
    let change =
        project.files.plan_edit("a", "ファイルがなければ新しく作ります", "Made", None).unwrap();
    assert_eq!(change.added_text(), "# Made\n");
}
