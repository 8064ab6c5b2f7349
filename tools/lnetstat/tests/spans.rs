// SPDX-License-Identifier: MIT OR Apache-2.0

//! `--from`, `--at` and `--until`, and bundles, on recordings whose `send_count` is the sample's second.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, UNIX_EPOCH};

use lnet_sysfs::recording::{LOG, Writer};
use lnet_sysfs::{Origin, Record, Sample};
use tempfile::TempDir;

/// 2026-03-01 07:30:00 +01:00, by `date`.
const START: u64 = 1_772_346_600;

fn sample(second: u64) -> Sample {
    let records = [
        Record::builder("counters", "lnet").counter("send_count", 32, second),
        Record::builder("host", "system").text("name", "oss17.site.example"),
        Record::builder("ni", "lnet")
            .key("local_nid", "172.16.3.17@o2ib")
            .text("status", "down")
            .gauge("fatal_error", 1),
        Record::builder("peer_ni", "lnet")
            .key("primary_nid", "fd00:5::7@tcp")
            .key("peer_nid", "172.16.9.9@o2ib"),
        Record::builder("kernel_message", LOG)
            .index("sequence", second)
            .gauge("time_ns", 0)
            .text("text", &format!("LNet: {second} 172.16.9.9 to oss17")),
    ];
    let time = UNIX_EPOCH + Duration::from_secs(START + second);
    let mut changed = Sample::of(time, Origin::Snapshot, records.map(|record| record.build()));
    changed.uptime = Duration::from_secs(1000 + second);
    changed
}

/// A directory with the recording `night`.
struct Desk(TempDir);

impl Desk {
    fn with(samples: impl IntoIterator<Item = Sample>) -> Self {
        let desk = Self(TempDir::new().unwrap());
        let mut writer = Writer::new(File::create(desk.0.path().join("night")).unwrap()).unwrap();
        samples
            .into_iter()
            .for_each(|sample| writer.write(&sample).unwrap());
        desk
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lnetstat"));
        command
            .current_dir(&self.0)
            .env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
        command.args(arguments.split(' ').map(|word| word.replace('~', " ")));
        command
    }

    /// The output, and then the errors. A `~` is a space within an argument.
    fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    #[track_caller]
    fn prints(&self, arguments: &str, expected: &str) {
        let printed = self.run(arguments);
        assert!(printed.contains(expected), "{arguments}: {printed}");
    }

    fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_time_chooses_its_sample() {
    let desk = Desk::with((15..=300).map(sample));
    for (options, second) in [
        ("--at 07:32:45", 165),
        ("--at 2026-03-01~07:32", 120),
        ("--at 06:32Z", 120),
        ("--at 07:30", 15),
        ("--at 1m", 75),
        ("--until 07:31:01", 61),
        ("--until 10", 25),
        ("--until 08:00", 300),
        ("--at 05:00:00+00:00 --until 07:31", 0),
        ("--at 2026-03-01 --until 07:31", 15),
    ] {
        let expected = if second == 0 {
            "is not within what was recorded".into()
        } else {
            format!("send_count: {second}\n")
        };
        desk.prints(&format!("stats show --from night {options}"), &expected);
    }
    desk.prints("stats show --from night --at +00:01:00", "send_count: 75\n");
    desk.prints(
        "stats show --from night --at 00:01:00",
        "is not within what was recorded",
    );
    desk.prints("stats show --from night --at 7.32", "7.32 is ambiguous");
    desk.prints("stats show --from night --at 8.00", "send_count: 23\n");
    desk.prints(
        "stats show --from night --at 09:00",
        "runs from 2026-03-01 07:30:15 +01:00 to 2026-03-01 07:35:00 +01:00",
    );
    desk.prints(
        "stats show --from night --at 10m~ago",
        "10m ago is not within",
    );
    desk.prints(
        "stats show --from night --at 2m --until 1m",
        "--until is before --at",
    );
    desk.prints(
        "doctor --from night --at 07:31 --until 07:31:20",
        "(21 samples in 20.0 s",
    );
    desk.prints(
        "stats show --from night --from other",
        "reads one recording",
    );
}

#[test]
fn a_time_that_fits_twice_gets_a_message() {
    let days = Desk::with((0..60).map(|hour| sample(hour * 3600)));
    days.prints(
        "stats show --from night --at 08:30",
        "fits 3 times, from 2026-03-01 08:30:00 +01:00 to 2026-03-03",
    );
    days.prints(
        "doctor --from night --at 2026-03-01~22:30 --until 02:30",
        "(5 samples",
    );
    let set_back = Desk::with((0..20).map(|second| {
        let mut changed = sample(second);
        changed.time = sample(second % 10).time;
        changed
    }));
    set_back.prints(
        "stats show --from night --at 07:30:04",
        "set back: give the offset 4.0s or 14.0s",
    );
}

#[test]
fn events_are_those_of_the_span() {
    let desk = Desk::with((1..200).map(|second| {
        let mut sample = sample(second);
        sample.push(
            &Record::builder("event", "lnet")
                .index("sequence", second)
                .gauge("id", 7000 + second as i64)
                .build(),
        );
        sample
    }));
    let printed = desk.run("events --from night --at 07:32:01 --until 07:32:03");
    let ids: Vec<_> = printed
        .lines()
        .filter_map(|line| line.trim().strip_prefix("id: "))
        .collect();
    assert!(
        ids == ["7121", "7122", "7123"] && !printed.contains("lnetstat: "),
        "{printed}"
    );
}

#[test]
fn a_gap_is_named_where_it_matters() {
    let desk = Desk::with((0..10).chain(200..210).map(sample));
    let gap =
        "nothing was recorded between 2026-03-01 07:30:09 +01:00 and 2026-03-01 07:33:20 +01:00";
    for command in ["stats show --at 07:31", "doctor", "describe", "top --batch"] {
        desk.prints(&format!("{command} --from night"), gap);
    }
    assert!(
        !desk
            .run("stats show --from night --at 2s")
            .contains("nothing was")
    );
}

#[test]
fn standard_input_is_read_as_the_file_is() {
    let desk = Desk::with((0..6).map(sample));
    for command in ["stats show --at 2s --from", "doctor --from", "fleet doctor"] {
        let mut child = desk
            .command(&format!("{command} -"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(&desk.read("night"))
            .unwrap();
        let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(printed, desk.run(&format!("{command} night")));
    }
    let endless = desk
        .command("stats show --from -")
        .stdin(File::open("/dev/zero").unwrap())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&endless.stderr).contains("not a recording"));
}

#[test]
fn a_small_file_of_huge_samples_is_refused_with_a_message() {
    let filler = Record::builder("filler", "lnet")
        .text("text", &"x".repeat(1000))
        .build();
    let desk = Desk::with((0..2).map(|second| {
        let mut changed = sample(second);
        changed.other = vec![filler.clone(); 40_000];
        changed
    }));
    let output = desk
        .command("doctor --from night --max-memory 20MB")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("lnetstat: out of memory"));
    assert_eq!(output.status.code(), Some(3));
    desk.prints("stats show --from night", "send_count: 1\n");
}

#[test]
fn graphite_gets_the_recorded_name_and_a_closed_pipe_is_a_failure() {
    let desk = Desk::with([sample(5)]);
    desk.prints(
        "export --graphite --from night",
        &format!(
            "oss17_site_example.lnet_sent_messages_total 5 {}\n",
            START + 5
        ),
    );
    let mut child = desk
        .command("export --graphite --from -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&desk.read("night"))
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_bundle_has_its_span_and_the_diagnosis() {
    let desk = Desk::with((0..900).map(sample));
    assert_eq!(
        desk.run("bundle --from night --at 07:40 --until 07:41 cut"),
        ""
    );
    desk.prints("stats show --from cut --at 0", "send_count: 600\n");
    desk.prints("stats show --from cut", "send_count: 660\n");
    let described = desk.run("describe --from cut");
    for part in [
        "samples: 61",
        "LNET CRITICAL: link-down at NI 172.16.3.17@o2ib",
        "LNet: 300 ",
        "LNet: 660 ",
    ] {
        assert!(described.contains(part), "{part}: {described}");
    }
    assert!(!described.contains("LNet: 299 ") && !described.contains("LNet: 661 "));
    let before = desk.read("cut");
    desk.prints("bundle --from night cut", "exists; --force replaces it");
    desk.prints(
        "bundle --from night --at 11:00 --force cut",
        "is not within",
    );
    assert_eq!(desk.read("cut"), before);
}

#[test]
fn an_anonymized_bundle_has_no_address_or_name_and_agrees_with_its_map() {
    let desk = Desk::with((0..9).map(sample));
    fs::write(desk.0.path().join("map"), "172.16.9.9 240.9.9.9").unwrap();
    for name in ["first", "second"] {
        assert_eq!(
            desk.run(&format!("bundle --from night --anonymize --map map {name}")),
            ""
        );
    }
    assert_eq!(desk.read("first"), desk.read("second"));
    let recording = lnet_sysfs::recording::Recording::open(desk.0.path().join("first")).unwrap();
    let filter = lnet_sysfs::Filter {
        events_after: Some(0),
        ..lnet_sysfs::Filter::all()
    };
    let all = format!(
        "{:?}",
        lnet_sysfs::Source::recorded(recording)
            .sample(&filter)
            .unwrap()
    );
    assert!(
        ["172.16", "fd00", "oss17", "example"]
            .iter()
            .all(|secret| !all.contains(secret)),
        "{all}"
    );
    assert!(
        all.contains("240.9.9.9@o2ib") && all.contains("LNet: [dropped] 240.9.9.9"),
        "{all}"
    );
    let map = String::from_utf8(desk.read("map")).unwrap();
    let own = map
        .lines()
        .find_map(|line| line.strip_prefix("172.16.3.17 "))
        .unwrap();
    for command in ["doctor", "describe"] {
        desk.prints(
            &format!("{command} --from first"),
            &format!("ni-failed at NI {own}@o2ib"),
        );
    }
}

#[test]
fn an_option_that_is_given_twice_counts_twice_or_is_refused() {
    let desk = Desk::with((0..9).map(sample));
    for arguments in [
        "stats show --from night --at 1 --at 2",
        "--at 1 stats show --from night --at 2",
        "peer show --from night --net tcp --net o2ib",
    ] {
        desk.prints(arguments, "cannot be used multiple times");
    }
    desk.prints("stats show --from night --json --json", "\"send_count\"");
    desk.prints(
        "peer show --from night --nid 172.16.9.9@o2ib --nid 10.9.9.9@tcp",
        "172.16.9.9@o2ib",
    );
}

#[test]
fn an_offset_before_the_start_is_explained() {
    let desk = Desk::with((0..9).map(sample));
    desk.prints(
        "describe --from night --at 07:30:05 --until +2s",
        "an offset counts from the recording's start",
    );
}

#[test]
fn each_command_says_that_a_nid_matches_nothing() {
    let desk = Desk::with((0..9).map(sample));
    for command in ["events", "doctor", "top --batch", "peer show"] {
        desk.prints(
            &format!("{command} --from night --nid 172.16.9.9"),
            "no peer ",
        );
    }
}

#[test]
fn only_its_owner_can_read_a_bundle() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::with((0..9).map(sample));
    assert_eq!(desk.run("bundle --from night out"), "");
    let mode = fs::metadata(desk.0.path().join("out"))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_compressed_recording_is_named_as_such_in_a_ring_too() {
    let desk = Desk::with((0..9).map(sample));
    let ring = desk.0.path().join("ring");
    fs::create_dir(&ring).unwrap();
    fs::write(ring.join("ring-0000000002.lnetrec"), desk.read("night")).unwrap();
    let packed = File::create(ring.join("ring-0000000001.lnetrec.gz")).unwrap();
    let mut packed = flate2::write::GzEncoder::new(packed, flate2::Compression::fast());
    packed.write_all(&desk.read("night")).unwrap();
    packed.finish().unwrap();
    desk.prints(
        "describe --from ring/ring-0000000001.lnetrec.gz",
        "is compressed",
    );
    desk.prints(
        "describe --from ring",
        "ring-0000000001.lnetrec.gz\" and 0 more",
    );
}

#[test]
fn a_clock_that_was_wrong_makes_no_time_of_day_ambiguous() {
    let ahead = |second: u64| {
        let mut changed = sample(second);
        changed.time = sample(second).time + Duration::from_secs(30 * 86_400 + 3600);
        changed
    };
    let desk = Desk::with(
        (0..9)
            .map(sample)
            .chain((9..12).map(ahead))
            .chain((12..20).map(sample)),
    );
    desk.prints("stats show --from night --at 07:30:15", "send_count: 15\n");

    let wrong = Desk::with((0..20).map(ahead));
    let desk = Desk::with((0..20).map(sample));
    fs::write(desk.0.path().join("wrong"), wrong.read("night")).unwrap();
    fs::write(desk.0.path().join("copy"), desk.read("night")).unwrap();
    desk.prints("fleet doctor night copy wrong --at 07:30:05", "nodes read");
    desk.prints(
        "fleet doctor night wrong --at 07:30:05",
        "is of another time",
    );
}
