// SPDX-License-Identifier: MIT OR Apache-2.0

//! Works out each module's state, and for one that does not work, why and what to do.

use std::io::ErrorKind;

use crate::sources::installation::{Installed, LustreModule, Node};

/// Keys and their values, in the order of the output.
pub type Status = Vec<(&'static str, String)>;

const BUILD: &str = "with lnet-sysfs-dkms, run /usr/src/lnet-sysfs-*/rebuild-stale, which builds it \
    or says what it lacks; otherwise build it for this kernel and Lustre, and install it";
const LOAD: &str = "run modprobe lnet_sysfs; if that fails, dmesg | grep lnet_sysfs says why";
const RELOAD: &str = "run rmmod lnet_sysfs && modprobe lnet_sysfs";

struct Cause {
    why: String,
    remedy: String,
}

fn cause(why: impl Into<String>, remedy: impl Into<String>) -> Cause {
    Cause {
        why: why.into(),
        remedy: remedy.into(),
    }
}

impl Cause {
    fn entries(self) -> [(&'static str, String); 2] {
        [("why", self.why), ("remedy", self.remedy)]
    }
}

/// Our module, then `lnet`, then the LNDs.
pub fn of(node: &Node) -> Vec<Status> {
    let mut all = vec![ours(node), lustres(node, "lnet", &node.lnet)];
    all.extend((node.lnds.iter()).map(|(name, module)| lustres(node, name, module)));
    all
}

fn status(name: &str, state: &str) -> Status {
    vec![("name", name.into()), ("state", state.into())]
}

fn ours(node: &Node) -> Status {
    let Some(loaded) = &node.loaded else {
        let mut status = status("lnet_sysfs", "not loaded");
        status.extend(why_not_loaded(node).entries());
        return status;
    };
    let mut status = status("lnet_sysfs", "loaded");
    let version = loaded.version.as_deref().unwrap_or("unknown");
    status.push(("version", version.into()));
    status
}

fn why_not_loaded(node: &Node) -> Cause {
    let installed = match &node.installed {
        Ok(Some(installed)) => installed,
        Ok(None) => {
            return cause(
                format!("it is not installed for Linux {}", node.kernel),
                BUILD,
            );
        }
        Err(error) => return cause(format!("unknown, as modinfo cannot be run: {error}"), LOAD),
    };
    let other_build = (node.lnet.as_ref()).and_then(|lnet| other_build(installed, "lnet", lnet));
    if node.is_blacklisted {
        cause(
            "it is blacklisted",
            "remove \"blacklist lnet_sysfs\" from /etc/modprobe.d or the kernel's command line, \
             and run modprobe lnet_sysfs",
        )
    } else if node.needs_signature && !installed.is_signed {
        cause(
            "it is not signed, and this kernel loads only signed modules",
            "sign it with the key that signs Lustre's modules",
        )
    } else if let Some(cause) = other_build {
        cause
    } else if node.lnet.is_none() {
        cause("it loads with LNet, which is not loaded", "start LNet")
    } else if node.needs_signature {
        cause(
            "this kernel loads only signed modules, and may not trust the key that signed it",
            format!("enrol the key with mokutil --import and reboot, or {LOAD}"),
        )
    } else {
        cause(
            "it fits this LNet, but was unloaded, failed to load, or was not loaded by udev",
            LOAD,
        )
    }
}

/// A cause, if the installed module is known not to be made for this one of Lustre's.
fn other_build(installed: &Installed, name: &str, module: &LustreModule) -> Option<Cause> {
    let id = module.build_id.as_ref()?;
    (!installed.lustre_builds.contains(id)).then(|| {
        cause(
            format!("lnet_sysfs was made for another build of {name} than the one that is loaded"),
            format!("if Lustre was updated after LNet started, restart LNet; or rebuild lnet_sysfs: {BUILD}"),
        )
    })
}

fn is_attached(module: &LustreModule) -> bool {
    !(module.updates.as_ref()).is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

fn lustres(node: &Node, name: &str, module: &Option<LustreModule>) -> Status {
    let Some(module) = module else {
        return status(name, "not loaded");
    };
    // An LND is checked only once lnet is attached.
    let was_checked = name == "lnet" || node.lnet.as_ref().is_some_and(is_attached);
    let (state, rest) = match &node.loaded {
        Some(loaded) if is_attached(module) => ("attached", hooks(module, loaded.hooks_are_off)),
        Some(_) if was_checked => ("refused", why_refused(node, name, module).entries().into()),
        _ => ("loaded", Status::new()),
    };
    let mut status = status(name, state);
    let build_id = module.build_id.as_deref().unwrap_or("unknown");
    status.push(("build_id", build_id.into()));
    status.extend(rest);
    status
}

fn hooks(module: &LustreModule, are_off: bool) -> Status {
    let cause = match &module.updates {
        Ok(updates) if updates == "hooks" => return vec![("hooks", "placed".into())],
        Err(error) => return vec![("hooks", format!("unknown ({error})"))],
        Ok(_) if are_off => cause(
            "lnet_sysfs was loaded with hooks=0, so it polls",
            format!("remove that option, and {RELOAD}"),
        ),
        Ok(_) => cause(
            "a kprobe could not be placed, or all are disarmed, so lnet_sysfs polls",
            "dmesg | grep lnet_sysfs says which",
        ),
    };
    let mut status = vec![("hooks", "not placed".into())];
    status.extend(cause.entries());
    status
}

fn why_refused(node: &Node, name: &str, module: &LustreModule) -> Cause {
    match (&node.installed, &module.build_id) {
        (Ok(Some(installed)), Some(_)) => other_build(installed, name, module).unwrap_or_else(|| {
            cause(
                format!(
                    "the installed lnet_sysfs fits this {name}, so the loaded one is older or failed \
                     to attach; dmesg | grep lnet_sysfs says which"
                ),
                RELOAD,
            )
        }),
        _ => cause(
            format!(
                "most likely lnet_sysfs was made for another build of {name}; \
                 dmesg | grep lnet_sysfs says"
            ),
            BUILD,
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sources::installation::Loaded;

    fn module(id: &str, updates: Result<&str, ErrorKind>) -> Option<LustreModule> {
        Some(LustreModule {
            build_id: Some(id.into()),
            updates: updates.map(String::from).map_err(Into::into),
        })
    }

    /// The states that a guest cannot be put in. tests/version.sh has the rest.
    fn node(is_signed: bool) -> Node {
        Node {
            kernel: "4.18.0".into(),
            loaded: None,
            installed: Ok(Some(Installed {
                lustre_builds: vec!["aa".into(), "bb".into()],
                is_signed,
            })),
            is_blacklisted: false,
            needs_signature: true,
            lnet: module("aa", Err(ErrorKind::NotFound)),
            lnds: [("ko2iblnd", None), ("ksocklnd", None)],
        }
    }

    fn value(node: &Node, index: usize, key: &str) -> String {
        let status = of(node).remove(index);
        status.into_iter().find(|entry| entry.0 == key).unwrap().1
    }

    #[test]
    fn a_locked_down_kernel_is_named() {
        assert!(value(&node(false), 0, "why").starts_with("it is not signed"));
        assert!(value(&node(true), 0, "remedy").contains("mokutil"));
    }

    #[test]
    fn without_modinfo_the_cause_is_unknown() {
        let mut node = node(true);
        node.installed = Err(ErrorKind::NotFound.into());
        assert!(value(&node, 0, "why").starts_with("unknown"));
    }

    #[test]
    fn a_loaded_module_that_is_older_than_the_installed_one_is_to_be_reloaded() {
        let mut node = node(true);
        node.loaded = Some(Loaded {
            version: None,
            hooks_are_off: false,
        });
        node.lnet = module("aa", Ok("polling"));
        node.lnds[1].1 = module("bb", Err(ErrorKind::NotFound));
        assert_eq!(value(&node, 0, "version"), "unknown");
        assert!(value(&node, 1, "why").starts_with("a kprobe could not be placed"));
        assert_eq!(value(&node, 3, "state"), "refused");
        assert_eq!(value(&node, 3, "remedy"), RELOAD);
    }
}
