use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixDatagram, UnixListener};

use cadre_sandbox::{Containment, run};

use crate::rig::{Rig, blocked, passes, sandboxes, write};

#[tokio::test]
async fn secrets_cannot_be_read_even_with_the_homes_bin_on_path() {
    let rig = Rig::new();
    let secrets = [
        ".ssh/id_test",
        ".cadre/config.yaml",
        ".cadre/runs/2/file",
        ".cargo/credentials.toml",
        ".cargo/config.toml",
        ".local/share/keyrings/login",
        ".m2/settings.xml",
        "project/.env",
        "project/.git/config",
    ];
    write(&rig.home, &secrets.map(|path| (path, "token = planted")));
    write(
        &rig.home,
        &[
            ("bin/tool", "#!/bin/sh\ncat ~/.cargo/registry/crate"),
            (".cargo/registry/crate", "public"),
        ],
    );
    write(
        &rig.home,
        &["lib/x", ".local/lib/x", ".local/bin/x", "project/bin/x", "project/lib/x"]
            .map(|path| (path, "")),
    );
    let mut job =
        rig.shell(&format!("tool; cd \"$OWNER\"; cat {} 2>/dev/null; true", secrets.join(" ")));
    job.env.insert(
        "PATH".into(),
        format!("{0}/bin:{0}/.local/bin:{0}/project/bin:{0}:/usr/bin:/bin", rig.home.display()),
    );

    assert_eq!(passes(&Containment::Bare, &job).await.matches("planted").count(), secrets.len());
    for sandbox in sandboxes().await {
        assert_eq!(passes(&sandbox, &job).await, "public", "{sandbox:?}");
    }
}

#[tokio::test]
async fn secrets_stay_hidden_inside_a_folder_that_the_owner_opened() {
    let rig = Rig::new();
    write(
        &rig.home,
        &[
            ("notes.txt", "open"),
            (".cadre/config.yaml", "planted"),
            (".cargo/credentials.toml", "planted"),
        ],
    );
    let mut job = rig.shell(
        "cd \"$OWNER\"; cat notes.txt .cadre/*.yaml .cargo/* 2>/dev/null; cd - >/dev/null; : > made",
    );
    job.access.read.push(rig.home.clone());
    for sandbox in sandboxes().await {
        assert_eq!(passes(&sandbox, &job).await, "open", "{sandbox:?}");
    }
}

#[tokio::test]
async fn only_the_worktree_and_private_folders_can_be_written() {
    for sandbox in sandboxes().await {
        let rig = Rig::new();
        write(&rig.home, &[(".cargo/bin/tool", "intact"), ("notes.txt", "intact")]);
        let output = passes(
            &sandbox,
            &rig.shell("echo a > made; echo b > ~/own; echo c > $TMPDIR/own; echo $HOME"),
        )
        .await;
        assert!(
            rig.worktree.join("made").exists() && !std::path::Path::new(output.trim()).exists()
        );

        for target in
            ["notes.txt", "new.txt", ".cargo/bin/tool", "project/.git/HEAD", ".cadre/cache/planted"]
        {
            let before = std::fs::read(rig.home.join(target)).ok();
            run(&sandbox, &rig.shell(&format!("echo changed > \"$OWNER/{target}\"")))
                .await
                .unwrap();
            assert_eq!(std::fs::read(rig.home.join(target)).ok(), before, "{sandbox:?} {target}");
        }
    }
}

#[tokio::test]
async fn a_link_left_in_the_worktree_opens_nothing_for_the_next_job() {
    let rig = Rig::new();
    write(&rig.home, &[("private/bin/tool", "#!/bin/sh\n"), ("private/lib/secret", "planted")]);
    std::fs::remove_file(rig.worktree.join(".git")).unwrap();
    symlink(rig.home.join("private"), rig.worktree.join(".git")).unwrap();
    symlink(rig.home.join("private/bin"), rig.worktree.join("bin")).unwrap();
    let mut job = rig.shell("cat \"$OWNER/private/lib/secret\"");
    job.env.insert("PATH".into(), format!("{}/bin:/usr/bin:/bin", rig.worktree.display()));
    for sandbox in sandboxes().await {
        blocked(&sandbox, &job).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn another_process_keeps_its_environment() {
    let mut other = tokio::process::Command::new("sleep");
    let other = other.arg("300").env("PLANTED", "1").kill_on_drop(true).spawn().unwrap();
    let rig = Rig::new();
    for sandbox in sandboxes().await {
        blocked(
            &sandbox,
            &rig.shell(&format!("grep -q PLANTED /proc/{}/environ", other.id().unwrap())),
        )
        .await;
    }
}

#[tokio::test]
async fn a_listener_is_out_of_reach_until_the_network_is_allowed() {
    let rig = Rig::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let code = format!(
        "import socket; socket.create_connection(('127.0.0.1', {}))",
        listener.local_addr().unwrap().port()
    );
    for sandbox in sandboxes().await {
        let mut job = rig.job(&["python3", "-c", &code]);
        blocked(&sandbox, &job).await;
        job.access.network = true;
        passes(&sandbox, &job).await;
    }
}

#[tokio::test]
async fn unix_sockets_are_out_of_reach_even_with_the_network() {
    let rig = Rig::new();
    let (stream, datagram) = (rig.home.join(".cadre/s"), rig.home.join("d"));
    let _listeners = (UnixListener::bind(&stream).unwrap(), UnixDatagram::bind(&datagram).unwrap());
    #[cfg(target_os = "linux")]
    let (name, _abstract) = {
        use std::os::linux::net::SocketAddrExt;
        let name = format!("cadre-test-{}", fastrand::u64(..));
        let address = std::os::unix::net::SocketAddr::from_abstract_name(&name).unwrap();
        (name, UnixListener::bind_addr(&address).unwrap())
    };
    let attempts = [
        format!("socket(AF_UNIX).connect({stream:?})"),
        format!("socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', {datagram:?})"),
        #[cfg(target_os = "linux")]
        format!("socket(AF_UNIX).connect('\\0{name}')"),
    ];
    for sandbox in sandboxes().await {
        for network in [false, true] {
            let code: String = attempts
                .iter()
                .map(|call| format!("try: {call}; print('reached')\nexcept OSError: pass\n"))
                .collect();
            let mut job =
                rig.job(&["python3", "-c", &format!("from socket import *\nsocketpair()\n{code}")]);
            job.access.network = network;
            assert_eq!(passes(&sandbox, &job).await, "", "{sandbox:?} {network}");
            assert_eq!(passes(&Containment::Bare, &job).await.lines().count(), attempts.len());
        }
    }
}

#[tokio::test]
async fn only_bubblewrap_has_a_loopback_and_the_others_say_so() {
    let rig = Rig::new();
    let code = "import socket; s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())";
    for sandbox in sandboxes().await {
        let job = rig.job(&["python3", "-c", code]);
        if sandbox == Containment::Bubblewrap {
            passes(&sandbox, &job).await;
        } else {
            assert!(
                blocked(&sandbox, &job).await.hint.unwrap().contains("settings.sandbox.network")
            );
        }
    }
}

#[tokio::test]
async fn following_a_hint_fixes_the_failure() {
    for sandbox in sandboxes().await {
        let rig = Rig::new();
        write(&rig.home, &[("data/input.csv", "1,2")]);
        let data = rig.home.join("data");

        let mut job = rig.shell("cat \"$OWNER/data/input.csv\"");
        let hint = blocked(&sandbox, &job).await.hint.unwrap();
        assert!(
            hint.contains("data/input.csv") && hint.contains("settings.sandbox.read"),
            "{hint}"
        );
        job.access.read.push(data.clone());
        passes(&sandbox, &job).await;

        job.argv[2] = "touch \"$OWNER/data/output.csv\"".to_owned();
        assert!(
            run(&sandbox, &job).await.unwrap().hint.unwrap().contains("settings.sandbox.write")
        );
        job.access.write.push(data);
        passes(&sandbox, &job).await;

        let own_fault = rig.shell("cat \"$PWD/typo\" \"$OWNER/nowhere\"");
        assert_eq!(run(&sandbox, &own_fault).await.unwrap().hint, None);
    }
}

#[tokio::test]
async fn no_hint_advises_opening_what_is_hidden_on_purpose() {
    for sandbox in sandboxes().await {
        let rig = Rig::new();
        write(&rig.home, &[(".cadre/store", "planted"), (".cargo/credentials.toml", "planted")]);
        for path in [".cadre/store", ".cargo/credentials.toml"] {
            let mut job = rig.shell(&format!("cat \"$OWNER/{path}\""));
            job.access.hide.push(rig.home.join(".cargo"));
            let hint = blocked(&sandbox, &job).await.hint.unwrap();
            assert!(hint.contains(path) && !hint.contains("settings."), "{sandbox:?}: {hint}");
        }
    }
}
