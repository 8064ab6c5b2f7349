// SPDX-License-Identifier: MIT OR Apache-2.0

//! A diagnosis for programs.

use std::io::{self, Write};
use std::time::Duration;

use lnet_sysfs::Value;

use crate::diagnosis::finding::Subject;
use crate::diagnosis::{Diagnosis, Problem};
use crate::views::document::{Document, Syntax};

pub fn write(out: impl Write, diagnosis: &anyhow::Result<Diagnosis>) -> io::Result<()> {
    let mut json = Document::new(out, Syntax::Json);
    json.text(
        &json.key("status"),
        diagnosis.as_ref().map_or("unknown", Diagnosis::status),
    );
    match diagnosis {
        Ok(diagnosis) => write_diagnosis(&mut json, diagnosis)?,
        Err(error) => json.text(&json.key("error"), format_args!("{error:#}")),
    }
    json.finish()
}

fn write_diagnosis(json: &mut Document<impl Write>, diagnosis: &Diagnosis) -> io::Result<()> {
    json.value(
        &json.key("samples"),
        Value::Unsigned(diagnosis.sample_count),
    );
    json.value(&json.key("elapsed_ms"), milliseconds(diagnosis.elapsed));
    json.begin_list(&json.key("findings"));
    for problem in diagnosis.problems() {
        json.begin_item()?;
        write_problem(json, problem);
        json.end();
    }
    json.end();
    json.begin_map(&json.key("not_checked"));
    for (rule, reason) in diagnosis.unchecked() {
        json.text(&json.key(rule), reason);
    }
    json.end();
    json.begin_list(&json.key("notes"));
    for warning in &diagnosis.warnings {
        json.begin_item()?;
        json.text(&json.key("text"), warning);
        json.end();
    }
    Ok(())
}

fn write_problem(json: &mut Document<impl Write>, problem: &Problem) {
    let finding = &problem.finding;
    json.text(&json.key("rule"), problem.rule);
    json.text(&json.key("severity"), finding.severity.name());
    json.text(&json.key("subject"), &finding.subject);
    let nids = [
        ("peer_nid", finding.subject.peer()),
        ("primary_nid", problem.primary),
        ("local_nid", finding.subject.local()),
    ];
    for (name, nid) in nids {
        if let Some(nid) = nid {
            json.text(&json.key(name), nid);
        }
    }
    match &finding.subject {
        Subject::Conn { id, .. } => json.value(&json.key("id"), Value::Unsigned(*id)),
        Subject::Partition { cpt, .. } => json.value(&json.key("cpt"), Value::Unsigned(*cpt)),
        Subject::Pool { pool, cpt } => {
            json.text(&json.key("pool"), pool);
            json.value(&json.key("cpt"), Value::Unsigned(*cpt));
        }
        _ => {}
    }
    json.text(&json.key("evidence"), &finding.evidence);
    json.text(&json.key("remedy"), &finding.remedy);
    json.value(&json.key("first_seen_ms"), milliseconds(problem.seen[0]));
    json.value(&json.key("last_seen_ms"), milliseconds(problem.seen[1]));
}

fn milliseconds(time: Duration) -> Value<'static> {
    Value::Unsigned(time.as_millis().try_into().unwrap_or(u64::MAX))
}
