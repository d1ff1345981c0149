//! Commands that fail: each names its cause, and leaves every file as it was.

use crate::support::{Folder, soup};

#[test]
fn bad_files_are_refused_by_every_command_that_reads() {
    let folder = Folder::new();
    folder.save("good", &mut soup());
    let good = folder.read("good.wrld");
    folder.write("short.wrld", &good[..good.len() - 1]);
    folder.write("long.wrld", [&good[..], b"!"].concat());
    folder.write("out.png", "an older picture");
    for name in ["text.wrld", "text.hexdb", "text.rle", "text.csv", "text.png", "text.tmx"] {
        folder.write(name, "notes that are long enough to be mistaken for a header");
    }
    for (file, reason) in [
        ("missing.wrld", "missing.wrld: "),
        ("missing.hexdb", "missing.hexdb: "),
        ("short.wrld", "truncated"),
        ("long.wrld", "trailing bytes"),
        ("text.wrld", "not a WRLD file"),
        ("text.hexdb", "text.hexdb: "),
        ("text.rle", "no header"),
        ("text.csv", "no header"),
        ("text.png", "no sound PNG"),
        ("text.tmx", "not UTF-8 XML"),
        ("notes.txt", "the extension must be"),
    ] {
        for command in [
            "info FILE",
            "verify FILE",
            "tick FILE --base 1 -o good.wrld",
            "life FILE --rule B2/S34H -o good.hexdb",
            "path FILE --from 0,0 --to 1,1",
            "render FILE -o out.png",
            "convert FILE good.wrld",
        ] {
            folder.assert_refuses(&command.replace("FILE", file), reason);
        }
    }
    folder.assert_refuses("tick short.wrld --base 1", "truncated");
    folder.assert_refuses("tick missing.hexdb --base 1", "missing.hexdb: ");
}

#[test]
fn bad_requests_are_refused() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    folder.write("notes.wrld", "notes");
    folder.write("notes.hexdb", "notes");
    folder.write("a.rle", "x = 1, y = 1, rule = B3/S23\no!");
    folder.write("bomb.rle", "x = 1, y = 1\n2000000000o!");
    for (line, reason) in [
        ("info a.wrld --budget 4095", "less than one page"),
        ("info a.wrld --budget lots", "64KiB"),
        ("info a.wrld --threads 0", "--threads"),
        ("info a.wrld --layer Top", "only a .tmx map"),
        ("info bomb.rle", "line 2, column 11"),
        ("tick a.wrld --base 1 --steps -1", "--steps"),
        ("tick a.wrld --base 1 --steps 2147483548", "use a .hexdb"),
        ("tick a.hexdb --base 1 --steps 18446744073709551615", "overflow"),
        ("tick a.wrld --base 1 -o notes.wrld", "not WRLD version 1"),
        ("tick a.wrld --base 1 -o nowhere/b.wrld", "no such folder"),
        ("life a.wrld", "--rule"),
        ("life a.wrld --rule B27/S3H", "character 3"),
        ("life a.hexdb --rule B0/S3H", "a.hexdb: "),
        ("life a.rle -o b.rle", "a rule for squares"),
        ("life a.rle --rule B2/S34H", "another file"),
        ("life a.rle --rule B2/S34H -o ./a.rle", "another file"),
        ("path a.wrld --from 0 --to 1,1", "two whole numbers"),
        ("path a.wrld --from 0,0 --to 1,1 --costs 1=2,1=3", "two costs"),
        ("path a.wrld --from 0,0 --to 1,1 --costs 1=-2", "COLOR=COST"),
        ("render a.wrld -o a.hexdb", "must be .png"),
        ("render a.wrld -o a.png --from 0,0 --to 999,0", "no route"),
        ("convert a.wrld ./a.wrld", "one file"),
        ("convert a.wrld a.tmx", "only be read"),
        ("convert a.wrld notes.hexdb", "notes.hexdb: "),
        ("generate a.wrld --size 65537", "--size"),
        ("generate a.wrld --size 9 --scale 1", "scale is 1"),
        ("generate a.wrld --endless", "only a .hexdb"),
    ] {
        folder.assert_refuses(line, reason);
    }
}

#[test]
fn cells_are_left_out_only_when_that_is_asked_for() {
    let folder = Folder::new();
    folder.write("a.csv", "q,r,color,height\n0,0,1,0\n1,0,0,9\n");
    for out in ["b.wrld", "b.rle", "b.png"] {
        folder.assert_refuses(&format!("convert a.csv {out}"), "--lossy");
        folder.ok(&format!("convert a.csv {out} --lossy"));
        folder.assert_refuses(&format!("tick a.csv --base 9 -o {out}"), "--lossy");
        assert_eq!(folder.json(&format!("info {out}"))["cells"], 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_every_file_whole() {
    let folder = Folder::new();
    folder.save("a", &mut soup());
    folder.ok("generate big.wrld --size 512");
    for name in ["a.csv", "a.png"] {
        folder.write(name, "older");
    }
    for line in [
        "tick big.wrld --base 99",
        "life big.wrld --rule B1/S3H --budget 4096",
        "life a.hexdb --rule B1/S123H --steps 400",
        "convert big.wrld a.wrld",
        "convert big.wrld a.hexdb",
        "convert big.wrld new.hexdb",
        "convert big.wrld a.csv",
        "render big.wrld -o a.png",
    ] {
        folder.assert_fails(line, "", || folder.run_limited("-f 200", line));
    }
}
