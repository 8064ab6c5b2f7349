// SPDX-License-Identifier: MIT OR Apache-2.0

//! LNet's lines in the kernel's log.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::time::{Duration, SystemTime};

use lnet_sysfs::Sample;
use rustix::time::{ClockId, clock_gettime};

use lnet_diagnosis::model::system::{self, KernelMessage};

const PREFIXES: [&str; 3] = ["LNet: ", "LNetError: ", "lnet_sysfs: "];
/// In one sample.
const MAX_MESSAGES: usize = 1000;
const MAX_READS: usize = 200_000;

pub struct KernelLog {
    file: io::Result<File>,
    has_read_backlog: bool,
}

impl KernelLog {
    pub fn open() -> Self {
        let file = File::options()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open("/dev/kmsg");
        Self {
            file,
            has_read_backlog: false,
        }
    }

    /// Adds the messages since the last call. The first call adds those that the kernel still has.
    pub fn add_to(&mut self, sample: &mut Sample) {
        sample
            .other
            .push(system::kernel_log_record(self.file.as_ref().err()));
        let Ok(file) = &mut self.file else { return };
        // The log's clock drifts from the others, so it dates only what came before the first sample.
        let is_backlog = !std::mem::replace(&mut self.has_read_backlog, true);
        let running = Duration::try_from(clock_gettime(ClockId::Monotonic)).ok();
        let boot = running
            .and_then(|running| SystemTime::now().checked_sub(running))
            .filter(|_| is_backlog);
        let (mut messages, mut is_short, mut buffer) = (Vec::new(), false, [0; 8192]);
        for _ in 0..MAX_READS {
            match file.read(&mut buffer) {
                Ok(length @ 1..) => messages.extend(parse(&buffer[..length], boot, sample.time)),
                // The kernel has overwritten lines that were not read.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => is_short = true,
                _ => break,
            }
        }
        let excess = messages.len().saturating_sub(MAX_MESSAGES);
        if (is_short || excess > 0) && !is_backlog {
            sample.warnings.push("kernel messages are lost".into());
        }
        sample
            .other
            .extend(messages[excess..].iter().map(KernelMessage::record));
    }
}

/// A record is `PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT`, and perhaps more lines.
fn parse(record: &[u8], boot: Option<SystemTime>, now: SystemTime) -> Option<KernelMessage> {
    let (head, text) = std::str::from_utf8(record)
        .ok()?
        .lines()
        .next()?
        .split_once(';')?;
    PREFIXES.iter().find(|prefix| text.starts_with(**prefix))?;
    let mut numbers = head.split(',').map(|number| number.parse::<u64>().ok());
    let (sequence, microseconds) = (numbers.nth(1)??, numbers.next()??);
    let time = boot.and_then(|boot| boot.checked_add(Duration::from_micros(microseconds)));
    Some(KernelMessage {
        time: time.map_or(now, |time| time.min(now)),
        sequence,
        text: text.into(),
    })
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use super::*;

    #[test]
    fn only_lnets_lines_are_kept() {
        let read = |record: &str| parse(record.as_bytes(), Some(UNIX_EPOCH), SystemTime::now());
        let message = read("3,512,7000000,-,caller=T1;LNetError: a; b\n SUBSYSTEM=net\n").unwrap();
        assert_eq!((message.sequence, &*message.text), (512, "LNetError: a; b"));
        assert_eq!(message.time, UNIX_EPOCH + Duration::from_secs(7));
        assert!(read("6,513,7000001,-;LustreError: a file's name\n").is_none());
    }
}
