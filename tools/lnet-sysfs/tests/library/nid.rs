// SPDX-License-Identifier: MIT OR Apache-2.0

use std::net::{Ipv4Addr, Ipv6Addr};

use lnet_sysfs::{Nid, Record};
use proptest::prelude::*;

fn nid(text: &str) -> Nid {
    text.parse().unwrap()
}

/// The lab checks the same table against Lustre's own parser.
#[test]
fn spellings_match_the_table() {
    let rows = include_str!("../nid_spellings.tsv")
        .lines()
        .filter(|line| !line.starts_with('#'));
    for row in rows {
        let columns: Vec<_> = row.split('\t').collect();
        let printed = Nid::resolve(columns[0]).map_or("-".into(), |nid| nid.to_string());
        assert_eq!(printed, columns[1], "{row}");
    }
}

#[test]
fn an_error_is_one_line_that_quotes_the_text() {
    let error = "1.2.3.4@o2ib\n\x1b".parse::<Nid>().unwrap_err().to_string();
    assert_eq!(
        error,
        r#""1.2.3.4@o2ib\n\u{1b}" is not a NID: nothing but a number may follow a net's type"#
    );
    let error = "1.2.3.4@o2ib65536".parse::<Nid>().unwrap_err().to_string();
    assert!(error.ends_with("from 0 to 65535"), "{error}");
}

#[test]
fn long_nids_that_share_their_first_bits_stay_distinct() {
    assert_ne!(nid("2001:db8::1@o2ib"), nid("2001:db8::2@o2ib"));
    assert_ne!(nid("2001:db8::@o2ib"), nid("32.1.13.184@o2ib"));
}

#[test]
fn the_kernel_may_name_a_type_of_net_that_a_user_may_not() {
    for text in ["5@tofu", "10.0.0.1@x2ib12", "1f@<17:3>"] {
        let record = Record::builder("ni", "lnet").key("local_nid", text).build();
        assert_eq!(record.nid("local_nid").unwrap().to_string(), text);
    }
    assert!("5@tofu".parse::<Nid>().is_err());
}

#[test]
fn bad_lists_are_refused() {
    for list in [
        "",
        ",",
        "1.1.1.[2@tcp",
        "1.1.1.[3-2]",
        "1.1.1.[1-2/0]",
        "1.1.[0-255].[0-255]",
        "[0-4294967295]@gni",
    ] {
        assert!(Nid::resolve_list(list).is_err(), "{list}");
    }
}

#[test]
fn a_known_type_of_net_is_never_taken_for_a_newer_one() {
    let ni = Record::builder("ni", "lnet").key("local_nid", "0@lo0");
    assert_eq!(ni.build().nid("local_nid"), None);
    assert!("0@<9:4>".parse::<Nid>().is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn printed_nids_are_read_back(short: u32, long: u128, number in 1..=u16::MAX) {
        let (v4, v6) = (Ipv4Addr::from(short), Ipv6Addr::from(long));
        for text in [format!("{v4}@o2ib{number}"), format!("{v6}@tcp{number}"), format!("{short}@bxi3f{number}")] {
            prop_assert_eq!(nid(&text).to_string(), text);
        }
    }

    #[test]
    fn addresses_sort_as_numbers(a: u32, b: u32) {
        let on_o2ib = |address| nid(&format!("{}@o2ib", Ipv4Addr::from(address)));
        prop_assert_eq!(on_o2ib(a).cmp(&on_o2ib(b)), a.cmp(&b));
        prop_assert_eq!(nid(&format!("{a}@gni")).cmp(&nid(&format!("{b:#x}@gni"))), a.cmp(&b));
    }

    #[test]
    fn whatever_is_accepted_has_one_spelling(text in "[0-9a-fx.:+]{0,12}(@(tcp|o2ib|gni|lo|<17:1>)[0-9]{0,6})?") {
        if let Ok(parsed) = text.parse::<Nid>() {
            prop_assert_eq!(nid(&parsed.to_string()), parsed);
        }
    }
}
