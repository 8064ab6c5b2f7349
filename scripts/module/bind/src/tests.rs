// SPDX-License-Identifier: GPL-2.0

//! The readers and the checks, on small C files. `tests/host/layout.sh` tests the whole program.

use std::fs;
use std::process::Command;

use crate::declarations::Declarations;
use crate::elf::Elf;
use crate::layout::{self, Entry};
use crate::list::{self, Expected};
use crate::{bindgen, dwarf};

lustre! {
    structs {
        target in lnet {}
        sample in lnet {
            Unlocked {
                byte: u8,
                refs: Atomic<u32>,
                state: i32,
                nid: EitherNid,
                old_nid: EitherNid,
                deep = outer.inner.count: Writable<u64, Unlocked>,
                unnamed: i16,
                queue: Queue,
                heads: Array<List<sample, sample>>,
                per_cpt: Unchecked<PerCpt<target>>,
                callback: Callback,
                control: Callback<Ptr<target>, u32, Address>,
                bitmap: Length<5>,
                to_struct: PtrToEither<u32, target>,
                to_integer: PtrToEither<u32, target>,
                low: Bits<u32>,
                across: Bits<i32>,
                whole: Bits<u32>,
                newer: Optional<u32>,
            }
        }
        newer in lnet { Unlocked { count: Optional<u32> } }
    }
    hooked { hook in lnet (Ptr<sample>, i32); }
    called { call in lnet (u64); elsewhere in lnet (); }
    constants { NEGATIVE = -2; LARGE = 0xdead_face; UNSEEN = 1; }
}

const SOURCE: &str = "
    typedef struct { int counter; } atomic_t;
    struct kref { atomic_t refcount; };
    struct list_head { struct list_head *next, *prev; };
    struct lnet_nid { unsigned int words[5]; };
    struct target { char bytes[24]; };
    typedef enum state { NEGATIVE = -2 } state_t;
    enum large { LARGE = 0xdeadface };
    struct sample {
        unsigned char byte;
        struct kref refs;
        volatile state_t state;
        struct lnet_nid nid;
        unsigned long long old_nid;
        struct { int before; union { char other; long count; } inner; } outer;
        char odd;
        union { long wide; struct { char first; short unnamed; }; };
        struct list_head queue;
        struct list_head heads[3];
        struct target **per_cpt;
        int (*callback)(void);
        int (*control)(struct target *target, unsigned int command, void *argument);
        long bitmap[5];
        const struct target *to_struct;
        unsigned int *to_integer;
        unsigned int skipped:3, low:1, gap:9;
        int across:5;
        unsigned short whole;
    };
    enum large large;
    __attribute__((noinline)) void hook(struct sample *sample, int error, char unread) { sample->refs.refcount.counter += error; }
    void call(unsigned long number) { large = number; }
    void caller(struct sample *sample) { hook(sample, 1, 2); }
";

/// Prints the expected table. It finds a bit field by setting all its bits.
const ORACLE: &str = r#"
    #include <stddef.h>
    #include <stdio.h>
    static struct sample s;
    #define ENTRY(name, offset, size, pointee, first, bits) printf("{ %d, %d, %d, %d, %d }, /* %s */\n", \
        (int)(offset), (int)(size), (int)(pointee), first, bits, name)
    #define NAMED(name, m, pointee) ENTRY("sample." name, offsetof(struct sample, m), sizeof(s.m), pointee, 0, 0)
    #define MEMBER(m) NAMED(#m, m, 0)
    #define BITS(m) do { \
        int first = 0, bits = 0; \
        s.m = -1; \
        for (int bit = sizeof(s) * 8; bit--;) \
            if (((unsigned char *)&s)[bit / 8] >> bit % 8 & 1) first = bit, bits++; \
        s.m = 0; \
        ENTRY("sample." #m, first / 8, (first + bits - 1) / 8 - first / 8 + 1, 0, first % 8, bits); \
    } while (0)
    int main(void) {
        ENTRY("target", 0, sizeof(struct target), 0, 0, 0);
        ENTRY("sample", 0, sizeof(s), 0, 0, 0);
        MEMBER(byte); MEMBER(refs); MEMBER(state); MEMBER(nid); MEMBER(old_nid);
        NAMED("deep", outer.inner.count, 0);
        MEMBER(unnamed); MEMBER(queue); MEMBER(heads); MEMBER(per_cpt); MEMBER(callback);
        MEMBER(control); MEMBER(bitmap);
        NAMED("to_struct", to_struct, sizeof(*s.to_struct));
        NAMED("to_integer", to_integer, sizeof(*s.to_integer));
        BITS(low); BITS(across); BITS(whole);
        ENTRY("sample.newer", 0, 0, 0, 0, 0);
        ENTRY("newer", 0, 0, 0, 0, 0);
        ENTRY("newer.count", 0, 0, 0, 0, 0);
    }
"#;

/// Runs a shell command beside `input.c`, and returns that directory and the command's output.
fn run(source: &str, command: &str) -> (tempfile::TempDir, String) {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("input.c"), source).unwrap();
    let output = Command::new("sh")
        .args(["-c", command])
        .current_dir(&directory)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    (directory, String::from_utf8(output.stdout).unwrap())
}

/// Like a module, the result is relocatable, and its second unit is unreadable without relocations.
fn compile(source: &str, flags: &str) -> (Elf, Declarations) {
    let command = format!(
        "echo 'long first_unit;' >first.c && gcc -w -O2 -g {flags} -nostdlib -r first.c input.c -o all.ko"
    );
    let (directory, _) = run(source, &command);
    let elf = Elf::open(&directory.path().join("all.ko")).unwrap();
    let mut found = Declarations::default();
    dwarf::read(&elf.data, &list(), &mut found).unwrap();
    (elf, found)
}

fn table(found: &Declarations) -> anyhow::Result<String> {
    let entries = crate::lay_out_structs(&list(), |_| Some(found))?;
    Ok(entries
        .iter()
        .map(|entry| entry.to_string() + "\n")
        .collect::<Vec<_>>()
        .concat())
}

fn expected_table() -> String {
    run(&format!("{SOURCE}{ORACLE}"), "gcc -w input.c && ./a.out").1
}

fn changed(from: &str, to: &str) -> (Elf, Declarations) {
    assert!(SOURCE.contains(from), "{from}");
    compile(&SOURCE.replace(from, to), "")
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: anyhow::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert_eq!(message.split_once("; ").unwrap().0, cause);
}

fn check_hook((elf, found): &(Elf, Declarations)) -> anyhow::Result<Option<String>> {
    layout::check_hooked(&list().hooked[0], found, &elf.symbols)
}

#[test]
fn dwarf_gives_the_compilers_layout() {
    let expected = expected_table();
    for flags in ["-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gz"] {
        assert_eq!(
            table(&compile(SOURCE, flags).1).unwrap(),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn dwarf_gives_the_layout_of_packed_bit_fields() {
    let source = format!("#pragma pack(1)\n{}", SOURCE.replace("gap:9", "gap:26"));
    let expected = run(
        &format!("{source}\n#pragma pack()\n{ORACLE}"),
        "gcc -w input.c && ./a.out",
    )
    .1;
    for flags in ["-gdwarf-4", "-gdwarf-5"] {
        assert_eq!(
            table(&compile(&source, flags).1).unwrap(),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn bindgen_gives_the_layout_of_bit_fields_that_follow_a_byte() {
    for before in [
        "_Bool flag; unsigned int skipped:17,",
        "short half; unsigned int :3,",
        "_Bool flag; unsigned int one:22, two:15,",
    ] {
        let source = SOURCE.replace("unsigned int skipped:3,", before);
        let expected = run(&format!("{source}{ORACLE}"), "gcc -w input.c && ./a.out").1;
        let output = run(
            &source,
            "bindgen input.c --rust-target 1.77 --no-prepend-enum-name",
        )
        .1;
        let found = bindgen::read(&output, &list()).unwrap();
        assert_eq!(table(&found).unwrap(), expected, "{before}");
    }
}

#[test]
fn bindgen_gives_the_compilers_layout_and_constants() {
    let (_, output) = run(
        SOURCE,
        "bindgen input.c --rust-target 1.77 --no-prepend-enum-name",
    );
    let found = bindgen::read(&output, &list()).unwrap();
    assert_eq!(table(&found).unwrap(), expected_table());
    layout::check_constants(&list().constants, &found).unwrap();
    assert_refused(
        layout::check_constants(&[("NEGATIVE", 2)], &found),
        "NEGATIVE is -2, but 2 is expected",
    );
}

#[test]
fn an_unexpected_member_is_named() {
    #[rustfmt::skip]
    let cases = [
        ("unsigned char byte", "short byte", "byte is an integer of 16 bits, but an integer of 8 bits"),
        ("unsigned char byte", "char byte:7", "byte is a bit field of 7 bits, but an integer of 8 bits"),
        ("unsigned char byte", "char renamed", "byte is missing, but an integer of 8 bits"),
        ("long count", "long total", "outer.inner.count is missing, but an integer of 64 bits"),
        ("long count", "void *count", "outer.inner.count is a pointer to void, but an integer of 64 bits"),
        ("int counter;", "short counter, more;", "refs is struct kref of 4 bytes, but an integer of 32 bits"),
        ("words[5]", "words[6]", "nid is struct lnet_nid of 24 bytes, but struct lnet_nid of 20 bytes or an integer of 64 bits"),
        ("list_head queue", "target queue", "queue is struct target of 24 bytes, but struct list_head"),
        ("heads[3]", "*heads", "heads is a pointer to struct list_head of 16 bytes, but an array of struct list_head"),
        ("target **per_cpt", "other **per_cpt", "per_cpt is a pointer to a pointer to struct other, but a pointer to a pointer to struct target"),
        ("int *to_integer", "long *to_integer", "to_integer is a pointer to an integer of 64 bits, but a pointer to an integer of 32 bits or to struct target"),
        ("int across:5", "long across:30", "across is a bit field of 30 bits, but a bit field within 4 bytes"),
        ("callback)(void)", "callback)(struct target *)", "callback is a pointer to a function of (a pointer to struct target of 24 bytes), but a pointer to a function of ()"),
        ("unsigned int command", "long command", "control is a pointer to a function of (a pointer to struct target of 24 bytes, an integer of 64 bits, a pointer to void), but a pointer to a function of (a pointer to struct target, an integer of 32 bits, a pointer)"),
        ("bitmap[5]", "bitmap[3]", "bitmap is an array of 3 times an integer of 64 bits, but an array of 5 elements"),
        ("char odd", "char newer", "newer is an integer of 8 bits, but an integer of 32 bits"),
    ];
    for (from, to, cause) in cases {
        assert_refused(
            table(&changed(from, to).1),
            &format!("sample.{cause} is expected"),
        );
    }
}

#[test]
fn a_deprecated_parameter_is_not_heeded() {
    let (elf, _) = compile(
        r#"const char info[] __attribute__((section(".modinfo"))) =
            "parm=used:In percent\0parm=old:(Deprecated) In percent";"#,
        "",
    );
    let heeded = ["used", "old", "use", "absent"].map(|name| elf.heeds(name));
    assert_eq!(heeded, [true, false, false, false]);
}

#[test]
fn a_struct_may_be_missing_only_with_its_module() {
    let sample = &list().structs[1];
    assert_refused(
        layout::lay_out(sample, Some(&Declarations::default())),
        "struct sample is missing from lnet",
    );
    let entries = layout::lay_out(sample, None).unwrap();
    assert_eq!(entries.len(), 1 + sample.members.len());
    assert!(entries
        .iter()
        .all(|entry| *entry == Entry::new(&entry.name, 0)));
}

#[test]
fn a_hook_needs_its_leading_arguments() {
    assert_eq!(check_hook(&compile(SOURCE, "")).unwrap(), None);
    assert_refused(
        check_hook(&changed("int error", "long error")),
        "argument 2 of hook is an integer of 64 bits, but an integer of 32 bits is expected",
    );
    assert_refused(
        check_hook(&compile(
            "struct sample; void hook(struct sample *sample) {}",
            "",
        )),
        "argument 2 of hook is missing, but an integer of 32 bits is expected",
    );
}

#[test]
fn a_hook_that_would_miss_calls_is_not_used() {
    let reason = |compiled| check_hook(&compiled).unwrap().unwrap();
    assert_eq!(
        reason(changed("noinline", "always_inline")),
        "is inlined into caller"
    );
    assert_eq!(reason(changed("hook", "renamed")), "is missing");
    assert_eq!(
        reason(compile(SOURCE, "-g0")),
        "has arguments that cannot be verified"
    );
    let cloned = reason(changed("void hook", "static void hook"));
    assert!(cloned.starts_with("is cloned as hook."), "{cloned}");
}

#[test]
fn a_called_function_needs_all_its_arguments_if_it_is_there() {
    let (called, found) = (list().called, compile(SOURCE, "").1);
    layout::check_called(&called[0], &found).unwrap();
    layout::check_called(&called[1], &found).unwrap();
    assert_refused(
        layout::check_called(
            &called[0],
            &changed("long number", "long number, int more").1,
        ),
        "call has 2 arguments, but is expected to have 1",
    );
}

#[test]
fn a_constant_with_another_value_is_named() {
    let check = |found| layout::check_constants(&list().constants, &found);
    check(compile(SOURCE, "").1).unwrap();
    assert_refused(
        check(changed("= -2", "= -3").1),
        "NEGATIVE is -3, but -2 is expected",
    );
}

/// A type that this program does not know would be taken for a struct's name.
#[test]
fn the_modules_list_has_only_known_types() {
    fn check(expected: &Expected, known: &[&str]) {
        match expected {
            Expected::Struct(name) => assert!(known.contains(name), "{name}"),
            Expected::Pointer(inner) | Expected::Array(inner) | Expected::Optional(inner) => {
                check(inner, known)
            }
            Expected::PointerToEither(first, second) => {
                [first, second].iter().for_each(|inner| check(inner, known))
            }
            _ => {}
        }
    }

    let list = list::list();
    let known: Vec<_> = list
        .structs
        .iter()
        .map(|listed| listed.name)
        .chain(["spinlock", "kref"])
        .collect();
    let members = list.structs.iter().flat_map(|listed| &listed.members);
    let arguments = list.functions().flat_map(|function| &function.arguments);
    members
        .map(|member| &member.expected)
        .chain(arguments)
        .for_each(|expected| check(expected, &known));
}
