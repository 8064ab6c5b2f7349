// SPDX-License-Identifier: MIT OR Apache-2.0

//! A copy of a tree, and a way to run the command on it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const LNETSTAT: &str = env!("CARGO_BIN_EXE_lnetstat");

pub struct Tree(pub TempDir);

impl Tree {
    pub fn example() -> Self {
        let tree = Self(TempDir::new().unwrap());
        include_str!("tree.txt")
            .lines()
            .filter(|line| !line.starts_with('#'))
            .for_each(|line| tree.add(line));
        tree
    }

    /// Takes a line like those of `tree.txt`.
    pub fn add(&self, line: &str) {
        let mut words = line.split(' ');
        let directory = self.path(words.next().unwrap(), words.next().unwrap());
        fs::create_dir_all(&directory).unwrap();
        for (name, value) in words.map(|word| word.split_once('=').unwrap()) {
            fs::write(directory.join(name), format!("{value}\n")).unwrap();
        }
    }

    pub fn path(&self, module: &str, rest: &str) -> PathBuf {
        self.0
            .path()
            .join(module)
            .join("statistics")
            .join(rest.trim_start_matches('.'))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(LNETSTAT);
        command
            .arg("--root")
            .arg(self.0.path())
            .args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The output of a run that has nothing to complain of.
    pub fn show(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(
            (outcome.status, outcome.stderr.as_str()),
            (Some(0), ""),
            "{arguments}"
        );
        outcome.stdout
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
