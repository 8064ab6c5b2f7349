// SPDX-License-Identifier: MIT OR Apache-2.0

//! Finds and runs the stock `lnetctl`.

use std::env;
use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::fs::{Access, access};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{Error, Result};

/// Lists the programs already tried, so that copies or wrappers of `lnetstat` cannot call one
/// another for ever.
const TRIED: &str = "LNETSTAT_TRIED";
/// Where Lustre installs it, which the `PATH` of a service or a cron job may lack.
const SYSTEM_DIRECTORIES: [&str; 2] = ["/usr/sbin", "/sbin"];
/// Enough for some 10,000 peers at level 4.
const MOST_MIB: u64 = 16;

/// A command for the first `lnetctl` on the `PATH` that is neither this program nor `lnetstat`.
pub fn command() -> Option<Command> {
    command_in(search_path())
}

fn search_path() -> Vec<PathBuf> {
    env::var_os("PATH")
        .map(|path| env::split_paths(&path).collect())
        .unwrap_or_default()
}

fn command_in(directories: Vec<PathBuf>) -> Option<Command> {
    let mut tried = env::var(TRIED).unwrap_or_default();
    let this_program = identity(Path::new("/proc/self/exe"));
    let directories = directories
        .into_iter()
        .filter(|directory| !directory.as_os_str().is_empty());
    let (path, found) = directories
        .map(|directory| directory.join("lnetctl"))
        .find_map(|path| {
            let found = identity(&path).filter(|found| Some(found) != this_program.as_ref())?;
            let is_ours = fs::canonicalize(&path).ok()?.ends_with("lnetstat");
            let is_new = !tried.split(' ').any(|earlier| earlier == found);
            (!is_ours && is_new && access(&path, Access::EXEC_OK).is_ok()).then_some((path, found))
        })?;
    tried.extend([" ", &found]);
    let mut command = Command::new(path);
    command.env(TRIED, tried);
    Some(command)
}

/// What tells one file from another, whatever links lead to it.
fn identity(path: &Path) -> Option<String> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some(format!("{}:{}", file.dev(), file.ino()))
}

fn failed(arguments: &[&str], reason: String) -> Error {
    Error::Stock {
        command: arguments.join(" "),
        reason,
    }
}

/// Runs the stock `lnetctl`, within limits on its time and its output.
pub(crate) struct Lnetctl {
    limit: Duration,
}

impl Lnetctl {
    pub(crate) fn within(limit: Duration) -> Self {
        Self { limit }
    }

    /// The output of a successful run.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        printed(arguments, &self.output(arguments)?)
    }

    pub(super) fn output(&self, arguments: &[&str]) -> Result<Output> {
        let mut directories = search_path();
        directories.extend(SYSTEM_DIRECTORIES.map(PathBuf::from));
        let mut child = command_in(directories)
            .ok_or_else(|| failed(arguments, "it is not on the PATH".into()))?
            .args(arguments)
            .env("LC_ALL", "C")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .map_err(|error| failed(arguments, error.to_string()))?;
        let group = Pid::from_child(&child);
        // The waiting is left to threads, since even a kill does not end a wait for `ln_api_mutex`.
        let (sender, outcome) = mpsc::channel();
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let waiter = thread::Builder::new().spawn(move || {
            let stderr = thread::spawn(move || limited(stderr, group));
            let stdout = limited(stdout, group);
            let stderr = stderr
                .join()
                .unwrap_or_else(|_| Err(io::ErrorKind::Other.into()));
            _ = sender.send(child.wait().and_then(|status| {
                Ok(Output {
                    status,
                    stdout: stdout?,
                    stderr: stderr?,
                })
            }));
        });
        match waiter.map(|_| outcome.recv_timeout(self.limit)) {
            Ok(Ok(Ok(output))) => Ok(output),
            Ok(Ok(Err(error))) if error.kind() == io::ErrorKind::FileTooLarge => {
                Err(Error::TooMuchOutput {
                    command: arguments.join(" "),
                    mebibytes: MOST_MIB,
                })
            }
            Ok(Ok(Err(error))) | Err(error) => Err(failed(arguments, error.to_string())),
            Ok(Err(_)) => {
                _ = kill_process_group(group, Signal::KILL);
                Err(Error::NoAnswer(self.limit))
            }
        }
    }
}

/// Kills the writer if there is too much.
fn limited(pipe: Option<impl Read>, writer: Pid) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MOST_MIB << 20).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 == MOST_MIB << 20 {
        _ = kill_process_group(writer, Signal::KILL);
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// It prints errors to either stream.
pub(super) fn error_text(output: &Output) -> String {
    (String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout)).into_owned()
}

/// What a run printed, or why it failed.
pub(super) fn printed(arguments: &[&str], output: &Output) -> Result<String> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let error_text = error_text(output);
    if error_text.contains("Network is down") {
        Err(Error::NotConfigured)
    } else if ["not permitted", "Permission denied"]
        .iter()
        .any(|words| error_text.contains(words))
    {
        Err(Error::NotPermitted("the stock lnetctl"))
    } else {
        Err(failed(
            arguments,
            describe(&error_text).unwrap_or_else(|| output.status.to_string()),
        ))
    }
}

/// The one line of a YAML error that says what went wrong.
pub(super) fn describe(error_text: &str) -> Option<String> {
    let described = error_text
        .lines()
        .find_map(|line| line.trim().strip_prefix("descr:"));
    let line = described.or_else(|| error_text.lines().next())?;
    Some(
        line.trim_matches([' ', '!', '"', '\''])
            .escape_debug()
            .to_string(),
    )
}
