//! The sessions in the manual.

use crate::support::Folder;

#[test]
fn every_session_prints_what_the_manual_shows() {
    let (folder, page) = (Folder::new(), include_str!("../../../../docs/cli.md").replace('\r', ""));
    let sessions = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let calls: Vec<_> = sessions.flat_map(|session| session.split("$ hexworld ").skip(1)).collect();
    assert!(calls.len() > 10);
    for (line, expected) in calls.into_iter().filter_map(|call| call.split_once('\n')) {
        assert_eq!(folder.ok(line), expected, "{line}");
    }
}
