// SPDX-License-Identifier: GPL-2.0

//! Tables, their lines and their encoding; names and NIDs.

use crate::plain::{
    ipv4::Ipv4Text,
    name::Name,
    nid::{Net, Nid},
    sink::{Joined, Sink},
    table::{object, table, Field, Object, Table},
};
use proptest::prelude::*;

const SAMPLE: Table<(u64, i64)> = table! { |row|
    "bytes": Counter u64 = row.0;
    /// The condition counts wherever it stands among the attributes.
    #[only_if(false)]
    #[unit("bytes")]
    "absent": Gauge u32 = 0u32;
    "credits": Gauge i64 = row.1;
    "list": Setting text = Joined([1u64, 20].into_iter(), ",");
};

#[test]
fn an_object_has_its_name_and_keys() {
    const POOL: Object = object! { router_pool(cpt: u32, pool: text) };
    let keys: Vec<_> = POOL.keys.iter().map(|key| key.name).collect();
    assert_eq!((POOL.name, keys), ("router_pool", vec![c"cpt", c"pool"]));
}

fn emitted(row: (u64, i64), room: usize, line: Option<usize>) -> Option<Vec<u8>> {
    let mut bytes = vec![0; room];
    let mut sink = match line {
        Some(field) => Sink::line(&mut bytes, field),
        None => Sink::wire(&mut bytes),
    };
    (SAMPLE.emit)(&row, &mut sink).unwrap();
    let written = sink.written()?;
    Some(bytes[..written].to_vec())
}

#[test]
fn values_are_encoded_as_documented() {
    // 624485 is 0x26 << 14 | 0x0e << 7 | 0x65, and -56 zigzags to 111.
    let expected = [0xe5, 0x8e, 0x26, 111, 4, 0, b'1', b',', b'2', b'0'];
    assert_eq!(emitted((624485, -56), 64, None).unwrap(), expected);
    let extremes = emitted((u64::MAX, i64::MIN), 64, None).unwrap();
    let all_ones = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1];
    assert_eq!(extremes[..20], [all_ones, all_ones].concat());
}

#[test]
fn a_field_that_this_lustre_lacks_is_not_listed_and_moves_no_other() {
    let listed: Vec<_> = Field::present(SAMPLE.fields)
        .map(|(index, field)| (index, field.name))
        .collect();
    assert_eq!(listed, [(0, c"bytes"), (2, c"credits"), (3, c"list")]);
    assert_eq!(emitted((0, 0), 64, Some(3)).unwrap(), b"1,20\n");
}

#[test]
fn a_nid_has_lnets_two_forms() {
    // 192.168.1.2@o2ib3
    let nid = Nid {
        net: Net { kind: 5, number: 3 },
        size: 0,
        address: [0xc0a8_0102, 0, 0, 0],
    };
    assert_eq!(nid.to_short(), Some(0x0005_0003_c0a8_0102));
    assert_eq!(Nid::from_short(0x0005_0003_c0a8_0102), nid);

    let long = Nid {
        size: 12,
        address: [0x2001_0db8, 0, 0, 1],
        ..nid
    };
    let bytes = long.to_wire().map(u32::to_ne_bytes).concat();
    assert_eq!(
        bytes,
        [12, 5, 0, 3, 0x20, 1, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]
    );
    assert_eq!(Nid::from_wire(long.to_wire()), long);
    assert_eq!(long.to_short(), None);
}

#[test]
fn a_wildcard_or_stray_bytes_make_no_nid() {
    let nid = |kind, size, address| Nid {
        net: Net { kind, number: 0 },
        size,
        address,
    };
    assert!(nid(5, 0, [0, 0, 0, 0]).is_well_formed());
    assert!(nid(2, 12, [0x2001_0db8, 0, 0, 1]).is_well_formed());
    assert!(nid(2, 1, [1, 0xff00_0000, 0, 0]).is_well_formed());
    assert!(!nid(2, 1, [1, 0x0001_0000, 0, 0]).is_well_formed());
    assert!(!nid(2, 0, [1, 0, 0, 1]).is_well_formed());
    assert!(!nid(2, 13, [1, 0, 0, 0]).is_well_formed());
    assert!(!nid(0xff, 0, [u32::MAX, 0, 0, 0]).is_well_formed());
    assert!(!nid(0, 0, [1, 0, 0, 0]).is_well_formed());
}

#[test]
fn only_some_names_can_be_a_directory() {
    assert!(Name::of("eth0:1").is_file_name());
    for name in ["", ".", "..", "a/b"] {
        assert!(!Name::of(name).is_file_name(), "{name:?}");
    }
}

/// The encoded text, if it fits in `room` bytes.
fn ipv4_text(address: u32, suffix: &str, number: u16, room: usize) -> Option<String> {
    let mut padded = [0; 8];
    padded[..suffix.len()].copy_from_slice(suffix.as_bytes());
    let mut bytes = vec![0; room];
    let mut sink = Sink::wire(&mut bytes);
    sink.text(&Ipv4Text::new(address, u64::from_le_bytes(padded), number));
    let written = sink.written()?;
    assert_eq!(bytes[..2], (written as u16 - 2).to_le_bytes());
    Some(String::from_utf8(bytes[2..written].to_vec()).unwrap())
}

#[test]
fn every_octet_and_net_number_is_printed_in_decimal() {
    for number in 1..=u16::MAX {
        let [a, b] = number.to_be_bytes();
        let text = ipv4_text(u32::from_be_bytes([a, b, !a, !b]), "@longest", number, 64);
        let expected = format!("{a}.{b}.{}.{}@longest{number}", !a, !b);
        assert_eq!(text, Some(expected));
    }
}

#[test]
fn an_ipv4_nid_needs_only_the_room_of_its_text() {
    assert_eq!(ipv4_text(0, "@tcp", 0, 13).unwrap(), "0.0.0.0@tcp");
    assert_eq!(ipv4_text(0, "@tcp", 0, 12), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_line_is_the_one_value_in_decimal(row: (u64, i64)) {
        prop_assert_eq!(emitted(row, 64, Some(0)).unwrap(), format!("{}\n", row.0).into_bytes());
        prop_assert_eq!(emitted(row, 64, Some(2)).unwrap(), format!("{}\n", row.1).into_bytes());
    }

    #[test]
    fn too_little_room_is_reported_and_never_cut(row: (u64, i64), room in 0usize..30) {
        let whole = emitted(row, 64, None).unwrap();
        prop_assert_eq!(emitted(row, room, None), (whole.len() <= room).then_some(whole));
    }

    #[test]
    fn a_name_is_what_fits_before_the_first_nul(bytes: Vec<u8>) {
        let expected: Vec<_> = bytes.iter().copied().take_while(|&byte| byte != 0).take(63).collect();
        let name = Name::new(bytes);
        prop_assert_eq!(name.as_bytes(), expected);
    }
}
