// SPDX-License-Identifier: MIT OR Apache-2.0

//! The link named `lnetctl`, in front of a script that plays the stock one.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const LNETSTAT: &str = env!("CARGO_BIN_EXE_lnetstat");
const STOCK: &str = "#!/bin/sh\nread -r line\nprintf '<%s>' \"$@\" \"$line\"\nexit 42\n";

/// One test, because a script cannot be run while another thread's child has it open for writing.
#[test]
fn other_commands_go_to_the_stock_lnetctl_and_never_to_ourselves() {
    let top = TempDir::new().unwrap();
    let [link, second_link, wrapper, stock] = ["link", "second", "wrapper", "stock"].map(|name| {
        fs::create_dir(top.path().join(name)).unwrap();
        top.path().join(name).join("lnetctl")
    });
    symlink(LNETSTAT, &link).unwrap();
    symlink(&link, &second_link).unwrap();
    for (path, script) in [
        (&stock, STOCK),
        (&wrapper, &format!("#!/bin/sh\nexec {link:?} \"$@\"\n")),
    ] {
        fs::write(path, script).unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    fs::write(top.path().join("input"), "from stdin\n").unwrap();

    let run = |path: &[&PathBuf], arguments: &[&[u8]]| {
        let path =
            std::env::join_paths(path.iter().map(|program| program.parent().unwrap())).unwrap();
        let mut command = Command::new(&link);
        command
            .env("PATH", path)
            .args(arguments.iter().map(|word| OsStr::from_bytes(word)));
        let output = command
            .stdin(File::open(top.path().join("input")).unwrap())
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            output.stdout.escape_ascii().to_string(),
        )
    };
    let all = [&link, &second_link, &wrapper, &stock];
    assert_eq!(
        run(&all, &[b"net", b"add", b"a  b", b"", b"\xff"]),
        (42, r"<net><add><a  b><><\xff><from stdin>".into())
    );
    assert_eq!(run(&all, &[]), (42, "<from stdin>".into()));
    // Ours has an export too, but not under this name.
    assert_eq!(run(&all, &[b"export"]), (42, "<export><from stdin>".into()));
    assert_eq!(run(&all[..3], &[b"ping"]), (127, String::new()));
    assert_eq!(
        run(&all, &[b"peer", b"show", b"--prim_nid", b"1.2"]),
        (1, String::new())
    );
}
