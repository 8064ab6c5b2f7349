// SPDX-License-Identifier: MIT OR Apache-2.0

//! Views of recordings, and views that were saved.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use lnet_sysfs::recording::{MAGIC, Recording};
use lnet_sysfs::{Filter, Source};

use super::{lines, parse_view};
use crate::model::clock;
use crate::sources::examination::Examination;
use crate::sources::input::Input;
use crate::sources::span::{Instants, Span};
use crate::sources::spool;
use lnet_diagnosis::node::identity::identify;
use lnet_diagnosis::nodes::Gathering;
use lnet_diagnosis::view::View;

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
                add_views(&mut gathering, path, file).with_context(|| format!("{path:?}"))?;
            }
        }
    }
    let mut span = Instants::default();
    if input.span.is_given() {
        span = span_of(&recordings, &input.span)?;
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
        anyhow::Ok(views.into_iter().try_for_each(|view| gathering.add(view))?)
    })?;
    Ok(gathering)
}

/// A line that is damaged costs only its own node. A login script may have printed others, and
/// `pdsh` and `clush` put the host before each.
fn add_views(gathering: &mut Gathering, path: &Path, file: File) -> anyhow::Result<()> {
    for (number, line) in (1..).zip(lines(BufReader::new(file))) {
        let line = line.with_context(|| format!("line {number}"))?;
        let (host, text) = line
            .split_once(": ")
            .filter(|_| !line.starts_with('{'))
            .unwrap_or(("", &line));
        if !text.starts_with('{') {
            continue;
        }
        gathering.add(parse_view(text).unwrap_or_else(|error| {
            let place = format!("{}:{number}", path.display());
            let name = if host.is_empty() { &place } else { host };
            View::unread(name, false, format!("{path:?}, line {number}: {error}"))
        }))?;
    }
    Ok(())
}

/// Goes by the recordings that agree with most others, so that one wrong clock costs only its node.
fn span_of(recordings: &[&PathBuf], span: &Span) -> anyhow::Result<Instants> {
    const MARGIN: Duration = Duration::from_secs(3600);
    let mut all: Vec<_> = recordings
        .iter()
        .filter_map(|path| Some((spool::recording(path).ok()?.times(), path)))
        .collect();
    all.sort_by_key(|([_, last], _)| *last);
    let Some(&([first, last], _)) = all.get(all.len() / 2) else {
        return Ok(Instants::default());
    };
    let (usual, odd): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|([start, end], _)| *start <= last + MARGIN && first <= *end + MARGIN);
    let within = |some: &mut dyn Iterator<Item = &([SystemTime; 2], _)>| {
        span.within(some.fold([first, last], |[a, b], ([c, d], _)| [a.min(*c), b.max(*d)]))
    };
    let of_most = (usual.len() > odd.len()).then(|| within(&mut usual.into_iter()));
    match (of_most, odd.first()) {
        (Some(Ok(instants)), _) => Ok(instants),
        (_, None) => within(&mut all.iter()),
        (_, Some((_, path))) => within(&mut all.iter())
            .with_context(|| format!("{path:?} is of another time than the other recordings")),
    }
}

/// The file, if it has lines of JSON. A path that does not exist is an error, as it is mistyped.
fn saved_views(path: &Path) -> anyhow::Result<Option<File>> {
    let is_json = |start: &[u8]| {
        let text = String::from_utf8_lossy(start);
        let first = text.trim_start_matches('\u{feff}').trim_start();
        !start.starts_with(MAGIC) && (first.starts_with('{') || text.contains("{\"lnetstat_view\""))
    };
    let mut file = match spool::is_pipe(path) {
        true => spool::copy_of(path, is_json)?,
        false => File::open(path).with_context(|| format!("{path:?}"))?,
    };
    let mut start = Vec::new();
    if file.metadata()?.is_file() {
        file.rewind()?;
        file.by_ref()
            .take(spool::TELLING_BYTES)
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
        view = view.called(&path.with_extension("").to_string_lossy());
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
            return examination.view(&source, |sample| sample);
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
        ..identify(&last)
    })
}
