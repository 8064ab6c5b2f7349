// SPDX-License-Identifier: GPL-2.0

use crate::plain::{
    deletions::{Deletions, Stage},
    nid::Nid,
};

const NET: usize = 0x1000;

fn nid(ni: usize) -> Nid {
    Nid::from_short((2 << 48) | ni as u64)
}

fn begin(deletions: &Deletions, ni: usize) {
    deletions.begin(ni, NET, nid(ni), ni as u64);
}

fn stages(deletions: &Deletions) -> Vec<(Nid, Stage)> {
    deletions
        .iter()
        .map(|found| (found.nid, found.stage))
        .collect()
}

#[test]
fn a_net_waits_under_its_last_ni() {
    let deletions = Deletions::new();
    begin(&deletions, 1);
    begin(&deletions, 2);
    deletions.shut_down_lnd(1);
    assert_eq!(
        stages(&deletions),
        [(nid(1), Stage::Lnd), (nid(2), Stage::References)]
    );
    deletions.free_ni(1);
    deletions.free_ni(2);
    assert_eq!(stages(&deletions), []);
    deletions.clean_up_net(NET);
    assert_eq!(stages(&deletions), [(nid(2), Stage::PeerNis)]);
    deletions.free_net(NET);
    assert_eq!(stages(&deletions), []);
}

#[test]
fn a_start_that_fails_at_the_address_of_a_freed_ni_is_no_deletion() {
    let deletions = Deletions::new();
    begin(&deletions, 1);
    deletions.free_ni(1);
    deletions.shut_down_lnd(1);
    assert_eq!(stages(&deletions), []);
}

#[test]
fn freed_nis_make_room_and_waiting_ones_do_not() {
    let deletions = Deletions::new();
    for ni in 1..100 {
        begin(&deletions, ni);
        assert_eq!(stages(&deletions), [(nid(ni), Stage::References)]);
        deletions.free_ni(ni);
    }
    (100..200).for_each(|ni| begin(&deletions, ni));
    let mut kept: Vec<_> = deletions.iter().map(|found| found.began_ns).collect();
    kept.sort_unstable();
    assert_eq!(kept, Vec::from_iter(100..116));
}
