//! The exit status tells whether a file was replaced, whatever surrounds that file.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Output};

use crate::support::{Folder, PROGRAM, soup};

/// Every way to write a file, with the file's name last.
const WRITERS: [&str; 9] = [
    "generate --size 9 out.wrld",
    "convert a.wrld out.hexdb",
    "convert a.wrld out.csv",
    "convert a.wrld out.rle",
    "convert a.wrld out.png",
    "tick a.wrld --base 9 -o out.wrld",
    "life a.wrld --rule B2/S34H -o out.hexdb",
    "render a.wrld --size 32 -o out.png",
    "globe --max-leaves 122 -o out.geojson",
];

const NOBODY: u32 = 65_534;

fn each_writer(check: impl Fn(&Folder, &str, &str)) {
    for line in WRITERS {
        let folder = Folder::new();
        folder.save("a", &mut soup());
        check(&folder, line, line.rsplit(' ').next().unwrap());
    }
}

fn is_root(folder: &Folder) -> bool {
    folder.path(".").metadata().unwrap().uid() == 0
}

/// Runs the command as a user whom permissions bind.
fn run_unprivileged(folder: &Folder, line: &str) -> Output {
    let mut command = Command::new(PROGRAM);
    if is_root(folder) {
        // The build folder may be closed to other users, which an open handle gets around.
        command = Command::new("/proc/self/fd/0");
        command.stdin(fs::File::open(PROGRAM).unwrap()).uid(NOBODY).gid(NOBODY);
    }
    command.current_dir(folder.path(".")).args(line.split_whitespace()).output().unwrap()
}

#[test]
fn a_command_that_wrote_its_file_succeeds_though_it_cannot_say_so() {
    each_writer(|folder, line, out| {
        let output = folder.run_after("exec >/dev/full", line);
        assert!(output.status.success() && folder.path(out).exists(), "{line}: {output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("standard output failed"));
    });
    let folder = Folder::new();
    folder.save("a", &mut soup());
    for file in ["a.wrld", "a.hexdb"] {
        let output = folder.run_after("exec >/dev/full 2>&1", &format!("tick {file} --base 99"));
        assert!(output.status.success(), "{output:?}");
        assert_eq!(folder.json(&format!("info {file}"))["tick"], 101);
    }
}

#[test]
fn a_full_standard_error_changes_no_exit_status() {
    let folder = Folder::new();
    folder.write("a.csv", "q,r,color,name\n0,0,2,x\n");
    for (line, code) in [("convert a.csv a.rle", 0), ("info missing.wrld", 1), ("info", 2)] {
        assert_eq!(folder.run_after("exec 2>/dev/full", line).status.code(), Some(code), "{line}");
    }
}

#[test]
fn a_dangling_link_is_written_through() {
    each_writer(|folder, line, out| {
        symlink("target", folder.path(out)).unwrap();
        folder.ok(line);
        assert!(folder.path(out).is_symlink() && !folder.read("target").is_empty(), "{line}");
    });
}

#[test]
fn a_named_pipe_is_left_alone() {
    each_writer(|folder, line, out| {
        let output = folder.run_after(&format!("mkfifo {out}"), line);
        assert!(String::from_utf8_lossy(&output.stderr).contains("not a regular file"), "{line}");
        assert!(folder.path(out).metadata().unwrap().file_type().is_fifo(), "{line}");
    });
}

#[test]
fn a_file_in_a_folder_that_cannot_be_listed_is_stepped_once() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    for file in ["a.wrld", "a.hexdb"] {
        if is_root(&folder) {
            chown(folder.path(file), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        fs::set_permissions(folder.path("."), Permissions::from_mode(0o333)).unwrap();
        let output = run_unprivileged(&folder, &format!("tick {file} --base 99"));
        fs::set_permissions(folder.path("."), Permissions::from_mode(0o700)).unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(folder.json(&format!("info {file}"))["tick"], 101);
    }
}

#[test]
fn a_file_keeps_its_owner_or_is_not_replaced() {
    each_writer(|folder, line, out| {
        folder.ok(line);
        // Only root can give a file away, so for others this checks the mode alone.
        _ = chown(folder.path(out), Some(1234), Some(5678));
        fs::set_permissions(folder.path(out), Permissions::from_mode(0o666)).unwrap();
        fs::set_permissions(folder.path("."), Permissions::from_mode(0o777)).unwrap();
        let identity = || folder.path(out).metadata().map(|it| (it.uid(), it.gid(), it.mode()));
        let before = identity().unwrap();
        folder.ok(line);
        let output = run_unprivileged(folder, line);
        let is_refused = String::from_utf8_lossy(&output.stderr).contains("change its owner");
        assert!(output.status.success() || is_refused, "{line}: {output:?}");
        assert_eq!(identity().unwrap(), before, "{line}");
    });
}

#[test]
fn a_demo_that_fails_replaces_neither_file() {
    for (name, other) in [("demo.png", "demo.wrld"), ("demo.wrld", "demo.png")] {
        let folder = Folder::new();
        fs::create_dir(folder.path(name)).unwrap();
        folder.write(other, "");
        folder.assert_refuses("demo --size 128 --out .", "not a regular file");
    }
    let folder = Folder::new();
    folder.write("demo.wrld", "notes");
    folder.assert_refuses("demo --size 128 --out .", "not WRLD");
}

#[test]
fn of_commands_that_race_to_step_one_file_each_that_succeeds_counts() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    let rival = fs::File::open(folder.path("a.wrld")).unwrap();
    rival.lock().unwrap();
    folder.assert_refuses("tick a.wrld --base 99", "another writer");
    folder.assert_refuses("convert a.hexdb a.wrld", "another writer");
    rival.unlock().unwrap();

    let succeeded = std::thread::scope(|scope| {
        let tick = || folder.run("tick a.wrld --base 99").status.success();
        [(); 8].map(|()| scope.spawn(tick)).map(|run| u64::from(run.join().unwrap()))
    });
    assert_eq!(folder.json("info a.wrld")["tick"], 100 + succeeded.iter().sum::<u64>());
}
