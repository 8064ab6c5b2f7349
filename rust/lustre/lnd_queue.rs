// SPDX-License-Identifier: GPL-2.0

//! The queues of work for the LNDs' threads.

use super::{
    collection::{Add, Collection, Key},
    cpt_count,
    lnd::{Backlog, Driver, LNDS},
};
use crate::plain::{
    name::Name,
    sink::Sink,
    table::{object, table, Table},
};
use kernel::prelude::*;

pub(super) const COLLECTION: Collection = Collection {
    object: object! {
        /// Work for an LND's threads, while it has an NI. ko2iblnd has `scheduler_<cpt>` for
        /// connections with completions, and its one connd has `connd_close`, `connd_free` and
        /// `connd_reconnect`. ksocklnd has `rx_<cpt>` and `tx_<cpt>` for connections that are ready,
        /// `connd_connect` and `connd_accept`, `connd_connecting` for attempts that occupy a thread,
        /// and its reaper's `reaper_enomem` and `reaper_close`.
        #[collection("lnd_queues")]
        lnd_queue(lnd: text, queue: text)
    },
    fields: QUEUE.fields,
    list,
    read: read_queue,
};

const QUEUE: Table<Backlog> = table! { #[of(lnd_queue)] |backlog|
    /// Connections that wait for the LND's threads; 256 or more stands for at least that.
    #[metric("lnet_lnd_queue_length")]
    "length": Gauge u32 = backlog.length;
    /// The threads that serve the queue.
    "threads": Gauge u32 = backlog.threads;
};

/// Gives `visit` each queue's name, place and partition, until that returns something.
fn find_queue<R>(
    lnd: &dyn Driver,
    mut visit: impl FnMut(Name, usize, u32) -> Option<R>,
) -> Option<R> {
    let mut queues = (0..).map_while(|index| Some((index, lnd.queue(index)?)));
    queues.find_map(|(index, (name, is_per_cpt))| match is_per_cpt {
        true => (0..cpt_count())
            .find_map(|cpt| visit(Name::of(format_args!("{name}_{cpt}")), index, cpt)),
        false => visit(Name::of(name), index, 0),
    })
}

fn list(add: Add<'_>) -> Result {
    for lnd in LNDS.into_iter().filter(|lnd| lnd.has_ni()) {
        let module = Key::Text(Name::of(lnd.about().name));
        find_queue(lnd, |name, _, _| add(&[module, Key::Text(name)]).err()).map_or(Ok(()), Err)?;
    }
    Ok(())
}

fn read_queue(keys: &[Key], sink: &mut Sink<'_>) -> Result {
    let [Key::Text(module), Key::Text(queue)] = keys else {
        return Err(ENODEV);
    };
    let lnd = LNDS
        .into_iter()
        .find(|lnd| lnd.about().name == module.as_str())
        .ok_or(ENODEV)?;
    let found = find_queue(lnd, |name, index, cpt| {
        (name == *queue).then_some((index, cpt))
    });
    let (index, cpt) = found.ok_or(ENODEV)?;
    (QUEUE.emit)(&lnd.backlog(index, cpt)?, sink).ok_or(ENODEV)
}
