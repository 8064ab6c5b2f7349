// SPDX-License-Identifier: GPL-2.0

use super::*;

fn generate(source: &str) -> Result<Vec<(String, String)>> {
    let mut declarations = Declarations::default();
    declarations.read(source)?;
    outputs(&schema::resolve(declarations)?)
}

#[test]
fn the_generated_files_are_current() {
    let files = outputs(&schema::resolve(read_module().unwrap()).unwrap()).unwrap();
    for (path, text) in &files {
        let found = fs::read_to_string(top().join(path)).ok();
        assert!(
            found.as_ref() == Some(text),
            "{path} is stale: run make schema"
        );
    }
    for entry in fs::read_dir(top().join("docs/ABI")).unwrap() {
        let path = format!("docs/ABI/{}", entry.unwrap().file_name().to_string_lossy());
        let is_known = files.iter().any(|(known, _)| *known == path);
        assert!(
            is_known || !path.contains("statistics-"),
            "{path} describes no object"
        );
    }
}

const ROUTE: &str = r#"
    const A: Object = object! {
        /// A route.
        #[collection("routes")]
        route(net: text, gateway: text)
    };
    const B: Table = table! { #[of(route)] |route|
        /// Bytes forwarded.
        #[unit("bytes")]
        #[metric("lnet_route_bytes")]
        #[stock("sent bytes")]
        "sent": Counter u32 = { let sent = read!(route.sent); sent };
    };"#;

#[test]
fn one_object_and_one_line_reach_every_output() {
    let files = generate(ROUTE).unwrap();
    for (file, expected) in [
        ("accessors.rs", "Route = \"route\""),
        ("accessors.rs", "SENT sent: Count = \"sent\" in [\"route\"]"),
        (
            "sections.rs",
            "entry(\"sent\", \"sent bytes\", Kind::Counter, Type::Unsigned, 32,",
        ),
        ("sections.rs", "directory: \"routes\""),
        (
            "generated.rs",
            "labels: &[\"gateway\", \"net\"], metrics: ROUTE",
        ),
        (
            "metrics.md",
            "| `lnet_route_bytes_total` | `sent` | Bytes forwarded. |",
        ),
        (
            "statistics-route",
            "/sys/module/lnet/statistics/routes/<net>/<gateway>/sent\n",
        ),
        (
            "statistics-route",
            "Counter, 32 bits, in bytes. Bytes forwarded.",
        ),
    ] {
        let (_, text) = files.iter().find(|(path, _)| path.ends_with(file)).unwrap();
        assert!(text.contains(expected), "{file} lacks {expected}:\n{text}");
    }
}

#[test]
fn a_mistake_in_a_table_is_named() {
    for (right, wrong, expected) in [
        (
            "/// Bytes forwarded.",
            "",
            "field sent of route: it has no /// comment",
        ),
        ("#[unit(", "#[units(", "#[units] is not known"),
        (
            "#[of(route)]",
            "#[of(routes)]",
            "is of routes, which is no object",
        ),
        ("#[of(route)]", "", "has no #[of(object)]"),
        ("|route|", "|route| [health]", "there is no section health"),
        ("Counter u32", "Gauge text", "a text cannot be a metric"),
        ("_bytes\")", "_bytes\", \"out\")", "#[family]"),
        (
            "sent };",
            "sent }; \"sent\": Gauge u32 = 0;",
            "it is declared twice",
        ),
        ("net: text", "a: u32, b: u32, net: text", "1 to 3 keys"),
    ] {
        let error = format!("{:#}", generate(&ROUTE.replace(right, wrong)).unwrap_err());
        assert!(error.contains(expected), "{wrong}: {error}");
    }
}
