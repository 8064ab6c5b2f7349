// SPDX-License-Identifier: MIT OR Apache-2.0

//! `lnetstat top`: NIs, peers, connections and routes as they change.
//!
//! One thread samples, one waits for keys and one for signals. The main thread only keeps the
//! [`State`] and draws it, so it answers a key at once however long a sample takes.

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
use std::time::Duration;

use anyhow::ensure;
use ratatui::crossterm::event::{self, Event, KeyEvent};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use self::keys::Response;
use self::row::Order;
use self::sampler::{Command, Reading, Sampler};
use self::state::State;
use crate::model::duration;
use crate::sources::input::Input;

#[derive(clap::Args)]
pub struct Args {
    /// The time between samples, from 100ms
    #[arg(short, long, value_name = "TIME", default_value = "1s", value_parser = duration::parse_interval)]
    interval: Duration,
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
        let (sampler, first) = Sampler::start(input.source()?, self.interval)?;
        ensure!(
            io::stdin().is_terminal() && io::stdout().is_terminal(),
            "top needs a terminal"
        );
        let mut state = State::new(first, self.interval, self.sort, self.filter);
        state.shows_routing = self.routes;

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
