// SPDX-License-Identifier: MIT OR Apache-2.0

//! Options that are given twice. A list takes both values, and any other value is refused.

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgAction, ArgMatches, Command};

/// Nothing is lost if a switch is repeated, as it is after an alias.
pub fn allow_for_switches(command: Command) -> Command {
    let command = command.mut_args(|option| match option.get_action() {
        ArgAction::SetTrue => {
            let id = option.get_id().clone();
            option.overrides_with(id)
        }
        _ => option,
    });
    command.mut_subcommands(allow_for_switches)
}

/// `leading` has the options before the subcommand.
pub fn refuse_other_values(leading: &ArgMatches, all: &ArgMatches) -> Result<(), clap::Error> {
    let values = |matches: &ArgMatches, id| {
        let values = matches.try_get_raw(id).ok().flatten();
        values.map(|values| values.map(ToOwned::to_owned).collect::<Vec<_>>())
    };
    let mut ids = leading.ids().map(clap::Id::as_str);
    let repeated = ids.find(|id| {
        leading.value_source(id) == Some(ValueSource::CommandLine)
            && id.starts_with(char::is_lowercase)
            && values(leading, id) != values(all, id)
    });
    repeated.map_or(Ok(()), |id| {
        let option = id.replace('_', "-");
        let message = format!("the argument '--{option}' cannot be used multiple times\n");
        Err(clap::Error::raw(ErrorKind::ArgumentConflict, message))
    })
}
