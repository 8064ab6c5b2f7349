// SPDX-License-Identifier: MIT OR Apache-2.0

//! `generate`: man pages and shell completions, from the same definitions as `--help`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Args, Command, ValueHint};
use clap_complete::Shell;

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions/lnetstat"),
    (Shell::Fish, "fish/vendor_completions.d/lnetstat.fish"),
    (Shell::Zsh, "zsh/vendor-completions/_lnetstat"),
];

#[derive(Args)]
pub struct Generate {
    /// A directory that is laid out like /usr/share, such as ~/.local/share
    #[arg(value_hint = ValueHint::DirPath)]
    share: PathBuf,
}

impl Generate {
    pub fn run(self, command: Command) -> anyhow::Result<()> {
        write_all(&self.share, &command)
            .with_context(|| format!("cannot write under {:?}", self.share))
    }
}

fn write_all(share: &Path, command: &Command) -> io::Result<()> {
    let pages = share.join("man/man1");
    fs::create_dir_all(&pages)?;
    clap_mangen::generate_to(command.clone(), pages)?;
    for (shell, file) in COMPLETIONS {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command.clone(), "lnetstat", &mut script);
        let path = share.join(file);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, script)?;
    }
    Ok(())
}
