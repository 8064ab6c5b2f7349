// SPDX-License-Identifier: GPL-2.0

//! Writes `lustre_layout.h`: where one build of Lustre has each member that the module uses.
//! `scripts/module/bind-lustre` runs this, and describes its arguments and its environment.

mod bindgen;
mod debuginfo;
mod declarations;
mod dwarf;
mod elf;
mod layout;
#[macro_use]
mod list;
mod modules;
mod settings;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{self, Path};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{anyhow, ensure, Context, Result};

use debuginfo::DebugInfo;
use declarations::Declarations;
use layout::Entry;
use list::{List, Module, MARK_OF_NI_STATUS};
use modules::Modules;
use settings::{Route, Settings};
use source::Source;

type Found = BTreeMap<Module, Declarations>;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let result = match &arguments[..] {
        [option, kdir] if option == "--build-ids" => print_build_ids(kdir),
        [kdir, out] => bind(kdir, Path::new(out)),
        _ => Err(anyhow!(
            "usage: bind-lustre KDIR OUT, or bind-lustre --build-ids KDIR"
        )),
    };
    if let Err(error) = &result {
        eprintln!("lnet_sysfs: {error:#}");
    }
    ExitCode::from(u8::from(result.is_err()))
}

fn print_build_ids(kdir: &str) -> Result<()> {
    let settings = Settings::from_environment(kdir)?;
    let modules = modules::find(&settings)?;
    for elf in modules.values() {
        println!("{}", elf.build_id);
    }
    for &module in modules.keys() {
        DebugInfo::find(&settings, &modules, module)?;
    }
    Ok(())
}

fn bind(kdir: &str, out: &Path) -> Result<()> {
    let settings = Settings::from_environment(kdir)?;
    let list = list::list();
    let modules = modules::find(&settings)?;
    let work = path::absolute(out.join("lustre_layout"))?;
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;

    let mut found = Found::new();
    for (&module, elf) in &modules {
        let info = DebugInfo::find(&settings, &modules, module)?;
        let declarations = info.read(&settings, &list, (module, elf), &work)?;
        layout::check_constants(&list.constants, &declarations)?;
        found.insert(module, declarations);
    }
    let mut table = lay_out_structs(&list, |module| found.get(&module))?;

    if let (Route::Tree(tree), true) = (&settings.route, settings.use_bindgen) {
        let output = Source::of_tree(tree, &modules)?.run_bindgen(&settings, &list, &work)?;
        let headers = bindgen::read(&fs::read_to_string(&output)?, &list).map_err(|error| {
            anyhow!(
                "cannot read {} ({error}); use bindgen 0.71 or later",
                output.display()
            )
        })?;
        layout::check_constants(&list.constants, &headers)?;
        let of_headers = lay_out_structs(&list, |module| found.get(&module).and(Some(&headers)))?;
        check_same(&of_headers, &table, tree)?;
        table = of_headers;
    }

    table.extend(check_functions(&list, &modules, &found)?);
    update(
        &out.join("lustre_layout.h"),
        &header(&modules, &found, &table)?,
    )
}

fn lay_out_structs<'a>(
    list: &List,
    found: impl Fn(Module) -> Option<&'a Declarations>,
) -> Result<Vec<Entry>> {
    let mut table = Vec::new();
    for listed in &list.structs {
        table.extend(layout::lay_out(listed, found(listed.module))?);
    }
    Ok(table)
}

/// The build IDs would not catch a header that was changed after the modules were built.
fn check_same(of_headers: &[Entry], of_modules: &[Entry], tree: &Path) -> Result<()> {
    for (header, module) in of_headers.iter().zip(of_modules) {
        ensure!(
            header == module,
            "the headers and the modules in {0} disagree about {1}; build Lustre again, or set LUSTRE_MODULES={0} instead",
            tree.display(),
            header.name
        );
    }
    Ok(())
}

/// Returns the entries of the hooked functions.
fn check_functions(list: &List, modules: &Modules, found: &Found) -> Result<Vec<Entry>> {
    for listed in &list.called {
        if let Some(found) = found.get(&listed.module) {
            layout::check_called(listed, found)?;
        }
    }
    let mut entries = Vec::new();
    let mut notices = Vec::new();
    for listed in &list.hooked {
        let mut entry = Entry::new(listed.name, 0);
        if let Some(elf) = modules.get(&listed.module) {
            // Apart from its hints, lnet's one hooked function reports ksocklnd's failed connects.
            let polled = match listed.is_hint {
                true => "the directories",
                false => listed.module.max(Module::Sock).name(),
            };
            match layout::check_hooked(listed, &found[&listed.module], &elf.symbols)? {
                Some(reason) => notices.push(format!(
                    "{} {reason}, so {polled} will be polled",
                    listed.name
                )),
                None => entry = layout::hooked_entry(listed, &found[&listed.module]),
            }
        }
        entries.push(entry);
    }
    notices
        .iter()
        .for_each(|notice| eprintln!("lnet_sysfs: {notice}"));
    Ok(entries)
}

fn header(modules: &Modules, found: &Found, table: &[Entry]) -> Result<String> {
    let mut text = String::from("/* Written by scripts/module/bind-lustre. */\n");
    let version = env!("CARGO_PKG_VERSION");
    writeln!(text, "#define PACKAGE_VERSION \"{version}\"")?;
    for (name, module) in ["LNET", "SOCK", "O2IB"].into_iter().zip(Module::ALL) {
        let id = modules.get(&module).map_or("", |elf| &elf.build_id);
        writeln!(text, "#define BUILD_ID_{name} \"{id}\"")?;
    }
    let o2ib = modules
        .get(&Module::O2ib)
        .and_then(|elf| elf.modinfo("name"));
    let o2ib = o2ib.unwrap_or(Module::O2ib.name()).replace('-', "_");
    writeln!(text, "#define MODULE_NAME_O2IB \"{o2ib}\"")?;
    // LU-18444 took health out of an inline function, and shows only in this description.
    let lnet = modules.get(&Module::Lnet);
    let needs_health = lnet.is_some_and(|elf| elf.heeds("router_sensitivity_percentage"));
    writeln!(text, "#define GATEWAY_NEEDS_HEALTH {needs_health}")?;
    let lnet = found.get(&Module::Lnet);
    let follows_health = lnet.is_some_and(|found| found.functions.contains_key(MARK_OF_NI_STATUS));
    writeln!(text, "#define NI_STATUS_FOLLOWS_HEALTH {follows_health}")?;
    text += "/* { offset, size, pointee, first_bit, bits } */\n#define LUSTRE_LAYOUT";
    for entry in table {
        write!(text, " \\\n\t{entry}")?;
    }
    Ok(text + "\n")
}

/// Leaves an unchanged file alone, so that nothing is rebuilt for it.
fn update(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
