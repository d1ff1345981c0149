//! What a replaced file keeps, and what is never replaced.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use hex_io::replace_file;

#[test]
fn a_chain_of_links_is_followed_to_a_file_that_need_not_exist() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("saves")).unwrap();
    symlink("saves/latest", path("game")).unwrap();
    symlink("../saves/7", path("saves/latest")).unwrap();
    for bytes in [b"first", b"later"] {
        replace_file(path("game"), |file| file.write_all(bytes)).unwrap();
        assert_eq!(fs::read(path("saves/7")).unwrap(), bytes);
    }
    symlink("loop", path("loop")).unwrap();
    symlink("nowhere/7", path("lost")).unwrap();
    for name in ["loop", "lost", "saves"] {
        assert!(replace_file(path(name), |file| file.write_all(b"new")).is_err(), "{name}");
    }
    assert!(["game", "saves/latest", "loop", "lost"].iter().all(|name| path(name).is_symlink()));
}

#[test]
fn the_owner_group_and_mode_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game");
    fs::write(&path, "old").unwrap();
    // Only root can give a file away, so for others this checks the mode alone.
    _ = chown(&path, Some(1234), Some(5678));
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    let identity = || path.metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = identity();
    replace_file(&path, |file| file.write_all(b"new")).unwrap();
    assert_eq!((identity(), fs::read(&path).unwrap()), (before, b"new".to_vec()));
}
