// SPDX-License-Identifier: MIT OR Apache-2.0

//! What each key does.

use std::time::Duration;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::row::Order;
use super::sampler::Command;
use super::state::State;

const PAGE: isize = 10;
const INTERVALS_MS: [u64; 9] = [100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000];

pub enum Response {
    Redraw,
    Send(Command),
    Quit,
}

pub fn press(state: &mut State, key: KeyEvent) -> Response {
    let is_recording = state.reading.position.is_some();
    let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
    match key.code {
        KeyCode::Char('c') if has_control => return Response::Quit,
        KeyCode::Char(_) if has_control => {}
        code if state.is_typing => type_filter(state, code),
        KeyCode::Char('q') => return Response::Quit,
        KeyCode::Char(' ') => {
            state.is_paused = !state.is_paused;
            return Response::Send(Command::Pause(state.is_paused));
        }
        KeyCode::Char(sign @ ('+' | '-')) => {
            state.interval = next_interval(state.interval, sign == '+');
            return Response::Send(Command::Interval(state.interval));
        }
        KeyCode::Char('.') => return Response::Send(Command::Step),
        KeyCode::Char('<') if is_recording => return Response::Send(Command::Back),
        KeyCode::Char('>') if is_recording => return Response::Send(Command::Forward),
        code => navigate(state, code),
    }
    Response::Redraw
}

fn navigate(state: &mut State, code: KeyCode) {
    match code {
        KeyCode::Up | KeyCode::Char('k') => state.move_by(-1),
        KeyCode::Down | KeyCode::Char('j') => state.move_by(1),
        KeyCode::PageUp => state.move_by(-PAGE),
        KeyCode::PageDown => state.move_by(PAGE),
        KeyCode::Home => state.move_by(isize::MIN),
        KeyCode::End => state.move_by(isize::MAX),
        KeyCode::Enter | KeyCode::Right => state.go_down(),
        KeyCode::Esc | KeyCode::Left | KeyCode::Backspace => state.go_up(),
        KeyCode::Tab | KeyCode::BackTab => state.page_mut().is_upper_focused ^= true,
        KeyCode::Char('/') => {
            state.is_typing = state.open_peer().is_none() && state.details.is_none()
        }
        KeyCode::Char('r') => state.toggle_routing(),
        KeyCode::Char('s') => {
            state.order = match state.order {
                Order::Rate => Order::Queue,
                Order::Queue => Order::Credits,
                Order::Credits => Order::Health,
                Order::Health => Order::Age,
                Order::Age => Order::Rate,
            };
            state.arrange();
        }
        _ => {}
    }
}

fn type_filter(state: &mut State, code: KeyCode) {
    match code {
        KeyCode::Char(character) => state.filter.push(character),
        KeyCode::Backspace => _ = state.filter.pop(),
        KeyCode::Enter => state.is_typing = false,
        KeyCode::Esc => (state.filter, state.is_typing) = (String::new(), false),
        _ => {}
    }
    state.arrange();
}

fn next_interval(now: Duration, is_longer: bool) -> Duration {
    let mut intervals = INTERVALS_MS.into_iter().map(Duration::from_millis);
    let next = if is_longer {
        intervals.find(|next| *next > now)
    } else {
        intervals.rfind(|next| *next < now)
    };
    next.unwrap_or(now)
}
