// SPDX-License-Identifier: GPL-2.0

use crate::plain::notes::Notes;

#[test]
fn only_the_newest_note_of_a_key_is_taken_and_only_once() {
    let notes = Notes::new();
    notes.put(8, [1, 2]);
    notes.put(16, [3, 4]);
    notes.put(8, [5, 6]);
    assert_eq!(notes.take(8), Some([5, 6]));
    assert_eq!(notes.take(8), None);
    assert_eq!(notes.take(16), Some([3, 4]));
}

#[test]
fn the_oldest_notes_make_room() {
    let notes = Notes::new();
    (1..=200).for_each(|number| notes.put(number * 8, [number as u64]));
    let kept = (1..=200).filter_map(|number| notes.take(number * 8));
    assert!(kept.eq((73..=200).map(|number| [number])));
}

#[test]
fn threads_never_take_each_others_words() {
    let notes = Notes::new();
    let work = |key: u64| {
        let taken = (0..20_000).filter_map(|round| {
            notes.put(key as usize, [key, round]);
            Some((notes.take(key as usize)?, round))
        });
        let checked = taken.inspect(|&(words, round)| assert_eq!(words, [key, round]));
        assert!(checked.count() > 0);
    };
    std::thread::scope(|scope| {
        for key in [8, 16, 24, 32] {
            scope.spawn(move || work(key));
        }
    });
}
