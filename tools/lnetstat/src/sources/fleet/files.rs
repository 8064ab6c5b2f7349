// SPDX-License-Identifier: MIT OR Apache-2.0

//! Views of recordings, and views that were saved.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use anyhow::{Context, ensure};
use lnet_sysfs::recording::{MAGIC, Recording};
use lnet_sysfs::{Filter, Source};

use super::{lines, parse_view};
use crate::diagnosis::examination::Examination;
use crate::fleet::nodes::Gathering;
use crate::fleet::view::{self, View};
use crate::model::clock;
use crate::sources::input::Input;
use crate::sources::span::Instants;
use crate::sources::spool;

/// What the diagnosis of a node with 25,000 peers may take.
const MEMORY_OF_A_THREAD: u64 = 450_000_000;

pub fn gather(
    paths: &[PathBuf],
    input: &Input,
    examination: &Examination,
) -> anyhow::Result<Gathering> {
    let memory = input.limit_memory()?;
    let (mut gathering, mut recordings) = (Gathering::default(), Vec::new());
    for path in paths {
        match saved_views(path)? {
            None => recordings.push(path),
            Some(file) => {
                ensure!(
                    !input.span.is_given(),
                    "{path:?} has views, and --at and --until need recordings"
                );
                for (number, line) in (1..).zip(lines(BufReader::new(file))) {
                    let mut add = |line: String| {
                        if line.is_empty() {
                            Ok(())
                        } else {
                            gathering.add(parse_view(&line)?)
                        }
                    };
                    line.map_err(Into::into)
                        .and_then(&mut add)
                        .with_context(|| format!("{path:?}, line {number}"))?;
                }
            }
        }
    }
    let mut span = Instants::default();
    if input.span.is_given() {
        let times = recordings
            .iter()
            .filter_map(|path| Some(spool::recording(path).ok()?.times()));
        if let Some(times) = times.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]) {
            span = input.span.within(times)?;
        }
    }
    let threads = thread::available_parallelism()
        .map_or(1, usize::from)
        .min((memory / MEMORY_OF_A_THREAD).max(1) as usize);
    let queue = Mutex::new(recordings.into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    thread::scope(|scope| {
        let (sender, views) = mpsc::sync_channel(threads);
        for sender in vec![sender; threads] {
            let work = move || {
                std::iter::from_fn(next)
                    .try_for_each(|path| sender.send(of_recording(path, span, examination)).ok())
            };
            thread::Builder::new().spawn_scoped(scope, work)?;
        }
        views.into_iter().try_for_each(|view| gathering.add(view))
    })?;
    Ok(gathering)
}

/// The file, if it has lines of JSON. A path that does not exist is an error, as it is mistyped.
fn saved_views(path: &Path) -> anyhow::Result<Option<File>> {
    let is_json = |start: &[u8]| {
        String::from_utf8_lossy(start)
            .trim_start_matches('\u{feff}')
            .trim_start()
            .starts_with('{')
    };
    let mut file = match spool::is_pipe(path) {
        true => spool::copy_of(path, is_json)?,
        false => File::open(path).with_context(|| format!("{path:?}"))?,
    };
    let mut start = Vec::new();
    if file.metadata()?.is_file() {
        file.rewind()?;
        file.by_ref()
            .take(MAGIC.len() as u64)
            .read_to_end(&mut start)?;
        file.rewind()?;
    }
    Ok(is_json(&start).then_some(file))
}

/// A recording that cannot be read costs only its own node.
fn of_recording(path: &Path, span: Instants, examination: &Examination) -> View {
    let view =
        spool::recording(path).and_then(|recording| within(recording, span, examination.clone()));
    let mut view = view.unwrap_or_else(|error| View::unread("", false, format!("{error:#}")));
    if view.host.is_empty() {
        view.host = path.with_extension("").to_string_lossy().into();
    }
    view
}

/// A node whose recording has nothing of the span still tells which NIDs it has.
pub fn within(
    recording: Recording,
    span: Instants,
    examination: Examination,
) -> anyhow::Result<View> {
    if let Some(part) = span.of(recording.clone()) {
        let source = Source::recorded(part);
        if source
            .samples(Filter::default(), Default::default())?
            .nth(1)
            .is_some()
            || span.at.or(span.until).is_none()
        {
            return view::examine(&source, examination, |sample| sample);
        }
    }
    let before = span
        .at
        .map_or(recording.length(), |at| recording.offset(at));
    let last = Source::recorded(recording.until(before)).sample(&Filter::local())?;
    let reason = match span.at.is_some_and(|at| last.time < at) {
        true => format!(
            "it has no samples in that span, and the last before it is of {}",
            clock::with_zone(last.time)
        ),
        false => "it has no samples in that span".into(),
    };
    Ok(View {
        unread: View::unread("", true, reason).unread,
        ..view::identify(&last)
    })
}
