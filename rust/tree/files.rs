// SPDX-License-Identifier: GPL-2.0

//! Turns tables into files.

use crate::{
    plain::{sink::Sink, table::Field},
    sysfs::FileList,
};
use kernel::prelude::*;

pub(super) trait WithTable<K>: Sized {
    /// Adds a file for each field. `read` runs their table for a directory's key.
    fn table(
        self,
        fields: &'static [Field],
        read: impl Fn(&K, &mut Sink<'_>) -> Result + Send + Sync + 'static,
    ) -> Result<Self>;
}

impl<K> WithTable<K> for FileList<K> {
    fn table(
        self,
        fields: &'static [Field],
        read: impl Fn(&K, &mut Sink<'_>) -> Result + Send + Sync + 'static,
    ) -> Result<Self> {
        self.values(
            Field::present(fields)
                .filter(|(_, field)| field.has_file)
                .map(|(index, field)| (index, field.name)),
            move |key, field, page| {
                let mut sink = Sink::line(page, field);
                read(key, &mut sink)?;
                sink.written().ok_or(EOVERFLOW)
            },
        )
    }
}
