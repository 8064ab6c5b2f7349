// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat top`: NIs, peers, connections and routes as they change.
//!
//! One thread samples, one waits for keys and one for signals. The main thread only keeps the
//! [`State`] and draws it, so it answers a key at once however long a sample takes.

mod batch;
mod details;
mod history;
mod keys;
mod routing;
mod row;
mod sampler;
mod screen;
mod state;
mod table;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;

use anyhow::ensure;
use ratatui::crossterm::event::{self, Event, KeyEvent};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use self::keys::Response;
use self::row::Order;
use self::sampler::{Command, Reading, Sampler};
use self::state::State;
use crate::model::selection;
use crate::sources::input::Input;
use crate::sources::names::NamesOption;
use crate::sources::pace::Pace;
use crate::sources::watch::Watch;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pace: Pace,
    /// What to sort by
    #[arg(short, long, value_enum, default_value_t)]
    sort: Order,
    /// Only rows with a NID or an interface that contains TEXT
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    filter: String,
    /// Start with the routes and router buffers
    #[arg(long)]
    routes: bool,
    /// Only the peers that have these NIDs: a list, with ranges such as 10.0.0.[1-8]@o2ib
    #[arg(short, long, value_name = "NIDS")]
    nid: Vec<String>,
    #[command(flatten)]
    names: NamesOption,
    /// Print the NIs and the peers after each interval, for a pipe
    #[arg(short, long, conflicts_with = "routes")]
    batch: bool,
    /// Stop after this many intervals
    #[arg(short, long, requires = "batch", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Print each line as a JSON object
    #[arg(long, requires = "batch")]
    json: bool,
}

enum Message {
    Reading(Box<Reading>),
    /// Why there is no new reading.
    Outage(String),
    Key(KeyEvent),
    Resize,
    Stop(ExitCode),
}

impl Args {
    pub fn run(self, input: &Input) -> anyhow::Result<ExitCode> {
        let nids = selection::set_of(&self.nid)?;
        if self.batch {
            batch::run(&self, &input.source()?, nids.as_ref())?;
            return Ok(ExitCode::SUCCESS);
        }
        let interval = self.pace.interval();
        let watch = Watch::new(input.surroundings(false)?);
        let (sampler, first) = Sampler::start(
            input.source()?,
            interval,
            self.pace.is_default(),
            nids,
            watch,
        )?;
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "top needs a terminal, or --batch"
        );
        let mut state = State::new(first, interval, self.sort, self.filter);
        state.shows_routing = self.routes;
        state.names = self.names.start();

        // Without a buffer, readings cannot pile up behind a terminal that is slow.
        let (messages, reports) = mpsc::sync_channel(0);
        let (commands, receiver) = mpsc::channel();
        let signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        spawn(&messages, move |messages| forward_signal(signals, messages));
        spawn(&messages, move |messages| sampler.run(&receiver, messages));

        let status = interact(state, &messages, &reports, &commands);
        // After a hang-up there is no terminal to restore.
        let _ = ratatui::try_restore();
        Ok(status?)
    }
}

fn interact(
    mut state: State,
    messages: &SyncSender<Message>,
    reports: &Receiver<Message>,
    commands: &Sender<Command>,
) -> io::Result<ExitCode> {
    let mut terminal = ratatui::try_init()?;
    spawn(messages, forward_keys);
    terminal.draw(|frame| screen::draw(frame, &state))?;
    for message in reports {
        match message {
            Message::Reading(reading) => state.show(*reading),
            Message::Outage(cause) => state.outage = Some(cause),
            Message::Key(key) => match keys::press(&mut state, key) {
                Response::Quit => break,
                Response::Send(command) => _ = commands.send(command),
                Response::Redraw => {}
            },
            Message::Resize => {}
            Message::Stop(status) => return Ok(status),
        }
        terminal.draw(|frame| screen::draw(frame, &state))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn spawn(messages: &SyncSender<Message>, work: impl FnOnce(&SyncSender<Message>) + Send + 'static) {
    let messages = messages.clone();
    thread::spawn(move || work(&messages));
}

fn forward_signal(mut signals: Signals, messages: &SyncSender<Message>) {
    if let Some(signal) = signals.forever().next() {
        _ = messages.send(Message::Stop(ExitCode::from(128 + signal as u8)));
    }
}

fn forward_keys(messages: &SyncSender<Message>) {
    while let Ok(event) = event::read() {
        _ = messages.send(match event {
            Event::Key(key) => Message::Key(key),
            _ => Message::Resize,
        });
    }
    _ = messages.send(Message::Stop(ExitCode::FAILURE));
}
