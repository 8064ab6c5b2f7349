// SPDX-License-Identifier: MIT OR Apache-2.0

//! Host names for NIDs. Other threads look them up, so a slow resolver costs only a short wait.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use lnet_sysfs::Nid;

const THREADS: usize = 16;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct NamesOption {
    /// Show host names, as far as the resolver gives them within two seconds
    #[arg(long = "names")]
    wanted: bool,
}

impl NamesOption {
    pub fn start(&self) -> Names {
        match self.wanted {
            true => Names::of_resolver(),
            false => Names::default(),
        }
    }

    /// With the names of `nids`.
    pub fn of(&self, nids: impl IntoIterator<Item = Nid>) -> Names {
        let names = self.start();
        names.wait_for(nids);
        names
    }
}

/// By default it knows none, and asks for none.
#[derive(Clone, Default)]
pub struct Names(Option<Arc<Resolver>>);

struct Resolver {
    look_up: fn(IpAddr) -> Option<String>,
    state: Mutex<State>,
    answered: Condvar,
}

#[derive(Default)]
struct State {
    /// Each address that has been asked for.
    names: HashMap<IpAddr, Option<String>>,
    queue: VecDeque<IpAddr>,
    unanswered: usize,
    threads: usize,
}

impl Names {
    pub fn of_resolver() -> Self {
        Self::by(|address| dns_lookup::lookup_addr(&address).ok())
    }

    pub fn by(look_up: fn(IpAddr) -> Option<String>) -> Self {
        Self(Some(Arc::new(Resolver {
            look_up,
            state: Mutex::default(),
            answered: Condvar::new(),
        })))
    }

    /// Asks for those that are new, and waits for a while. It says so if some are still missing.
    pub fn wait_for(&self, nids: impl IntoIterator<Item = Nid>) {
        let Some(resolver) = &self.0 else { return };
        let addresses = nids.into_iter().filter_map(Nid::ip);
        if addresses.filter(|address| resolver.ask(*address)).count() == 0 {
            return;
        }
        let waited = resolver
            .answered
            .wait_timeout_while(resolver.lock(), LONGEST_WAIT, |state| state.unanswered > 0);
        let missing = waited.unwrap_or_else(PoisonError::into_inner).0.unanswered;
        if missing > 0 {
            crate::warn(format_args!(
                "the resolver has not named {missing} addresses within {LONGEST_WAIT:?}"
            ));
        }
    }

    /// The name, if it is known by now. Otherwise it is asked for.
    pub fn host(&self, nid: Nid) -> Option<String> {
        let (resolver, address) = (self.0.as_ref()?, nid.ip()?);
        resolver.ask(address);
        resolver.lock().names.get(&address)?.clone()
    }

    /// The NID, spelled with its host's name if that is known.
    pub fn spell(&self, nid: Nid) -> String {
        self.host(nid)
            .map_or_else(|| nid.to_string(), |host| format!("{host}@{}", nid.net()))
    }
}

impl Resolver {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the address is new.
    fn ask(self: &Arc<Self>, address: IpAddr) -> bool {
        let mut state = self.lock();
        if state.names.contains_key(&address) {
            return false;
        }
        state.names.insert(address, None);
        state.queue.push_back(address);
        state.unanswered += 1;
        let resolver = Arc::clone(self);
        if state.threads < THREADS
            && thread::Builder::new()
                .spawn(move || resolver.work())
                .is_ok()
        {
            state.threads += 1;
        }
        true
    }

    fn work(&self) {
        let mut state = self.lock();
        while let Some(address) = state.queue.pop_front() {
            drop(state);
            // Whoever runs the address's zone chooses this text.
            let is_plain = |name: &String| {
                name.bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
            };
            let name = (self.look_up)(address).filter(is_plain);
            state = self.lock();
            state.names.insert(address, name);
            state.unanswered -= 1;
            self.answered.notify_all();
        }
        state.threads -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_up_that_never_ends_costs_only_its_own_name() {
        let names = Names::by(|address| match address.to_string().as_str() {
            "10.0.0.1" => loop {
                thread::park();
            },
            "10.0.0.2" => Some("oss2".into()),
            "10.0.0.3" => Some("a b\x1b[2J".into()),
            _ => None,
        });
        let spellings = [
            "10.0.0.1@o2ib",
            "10.0.0.2@o2ib1",
            "10.0.0.3@tcp",
            "10.0.0.4@tcp",
            "7@gni",
        ];
        let nids = spellings.map(|nid| nid.parse::<Nid>().unwrap());
        names.wait_for(nids);
        assert_eq!(
            nids.map(|nid| names.spell(nid)),
            [
                "10.0.0.1@o2ib",
                "oss2@o2ib1",
                "10.0.0.3@tcp",
                "10.0.0.4@tcp",
                "7@gni"
            ]
        );
    }
}
