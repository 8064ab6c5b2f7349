// SPDX-License-Identifier: MIT OR Apache-2.0

//! Watches whether the LNDs' threads get a CPU.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use lnet_diagnosis::model::system::pressure::Pressure;
use lnet_sysfs::{Nid, Sample};
use procfs::process::Process;
use procfs::{CpuPressure, Current, MemoryPressure};

use super::files::{entries, text};

/// Those that send and receive.
const SCHEDULERS: [&str; 2] = ["socknal_sd", "kiblnd_sd"];
const KTHREADD: i32 = 2;

/// Its CPU time, and how often it has left a CPU.
type Progress = (u64, u64);

#[derive(Default)]
pub struct Threads {
    /// The NIs at the last search, as an LND starts its threads with an NI.
    nis: Vec<Nid>,
    pids: Vec<i32>,
    /// Those that were runnable, and since when they have not run.
    runnable: HashMap<i32, (Progress, Instant)>,
}

impl Threads {
    pub fn pressure(&mut self, sample: &Sample) -> Pressure {
        let wait = self.longest_wait(sample.nis.iter().map(|ni| ni.nid).collect());
        Pressure {
            thread_wait_ms: wait.map(|wait| wait.as_millis() as u64),
            cpu_us: CpuPressure::current().ok().map(|it| it.some.total),
            memory_us: MemoryPressure::current().ok().map(|it| it.full.total),
        }
    }

    /// `None` if the kernel's threads are hidden, as in a container.
    fn longest_wait(&mut self, nis: Vec<Nid>) -> Option<Duration> {
        (text(Path::new("/proc/2/comm"))? == "kthreadd").then_some(())?;
        if nis != self.nis {
            (self.nis, self.pids) = (nis, search());
        }
        let before = std::mem::take(&mut self.runnable);
        for &pid in &self.pids {
            match progress_if_runnable(pid) {
                Ok(Some(progress)) => {
                    let known = before.get(&pid).filter(|(known, _)| *known == progress);
                    let since = known.map_or_else(Instant::now, |(_, since)| *since);
                    self.runnable.insert(pid, (progress, since));
                }
                Ok(None) => {}
                // LNet has been restarted, so the next reading searches again.
                Err(_) => self.nis.clear(),
            }
        }
        let waits = self.runnable.values().map(|(_, since)| since.elapsed());
        Some(waits.max().unwrap_or_default())
    }
}

/// It reads only the names, as the other files of a process that hangs can hang too.
fn search() -> Vec<i32> {
    let pids = entries(Path::new("/proc")).filter_map(|directory| {
        let pid = directory.file_name()?.to_str()?.parse().ok()?;
        let name = text(&directory.join("comm"))?;
        SCHEDULERS
            .iter()
            .any(|it| name.starts_with(it))
            .then_some(pid)
    });
    pids.collect()
}

fn progress_if_runnable(pid: i32) -> procfs::ProcResult<Option<Progress>> {
    let process = Process::new(pid)?;
    let stat = process.stat()?;
    if stat.state != 'R' || stat.ppid != KTHREADD {
        return Ok(None);
    }
    let status = process.status()?;
    let switches = status
        .voluntary_ctxt_switches
        .zip(status.nonvoluntary_ctxt_switches);
    Ok(switches.map(|(one, other)| (stat.stime, one.wrapping_add(other))))
}
