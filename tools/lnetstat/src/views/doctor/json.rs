// SPDX-License-Identifier: MIT OR Apache-2.0

//! A diagnosis for programs.

use std::io::{self, Write};
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::model::clock;
use crate::sources::names::Names;
use crate::views::json;
use lnet_diagnosis::engine::episodes::Outcome;
use lnet_diagnosis::node::Diagnosis;
use lnet_diagnosis::node::finding::Subject;
use lnet_diagnosis::node::history::Problem;
use lnet_diagnosis::node::report::Explained;

pub fn write(mut out: impl Write, diagnosis: &Diagnosis, names: &Names) -> io::Result<()> {
    json::write(&mut out, &Report::of(diagnosis, names))?;
    writeln!(out)
}

#[derive(Serialize)]
struct Report<'a> {
    status: &'static str,
    host: Option<&'a str>,
    started: Option<String>,
    ended: Option<String>,
    samples: u64,
    elapsed_ms: u64,
    #[serde(serialize_with = "findings")]
    findings: (&'a Diagnosis, &'a Names),
    #[serde(serialize_with = "not_checked")]
    not_checked: &'a Diagnosis,
    notes: Vec<Note<'a>>,
}

#[derive(Serialize)]
struct Note<'a> {
    text: &'a str,
}

impl<'a> Report<'a> {
    fn of(diagnosis: &'a Diagnosis, names: &'a Names) -> Self {
        Self {
            status: diagnosis.status(),
            host: diagnosis.host.as_deref(),
            started: clock::full(diagnosis.times[0]),
            ended: clock::full(diagnosis.times[1]),
            samples: diagnosis.sample_count,
            elapsed_ms: milliseconds(diagnosis.elapsed),
            findings: (diagnosis, names),
            not_checked: diagnosis,
            notes: diagnosis
                .warnings
                .iter()
                .map(|text| Note { text })
                .collect(),
        }
    }
}

/// Makes one at a time, as there can be hundreds of thousands.
fn findings<S: Serializer>(
    (diagnosis, names): &(&Diagnosis, &Names),
    out: S,
) -> Result<S::Ok, S::Error> {
    let all = diagnosis.explained();
    let causes = all.iter().map(|explained| Finding::cause(explained, names));
    let symptoms = all.iter().enumerate().flat_map(|(place, explained)| {
        explained.symptoms[1..].iter().map(move |problem| Finding {
            symptom_of: Some(place),
            ..Finding::of(explained, problem, names)
        })
    });
    out.collect_seq(causes.chain(symptoms))
}

fn not_checked<S: Serializer>(diagnosis: &Diagnosis, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(diagnosis.unchecked())
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'static str,
    severity: &'static str,
    subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    peer_nid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    primary_nid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    local_nid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    net: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pool: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpt: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    portal: Option<u64>,
    evidence: &'a str,
    remedy: &'a str,
    first_seen_ms: u64,
    last_seen_ms: u64,
    first_seen: Option<String>,
    last_seen: Option<String>,
    cause: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    symptom_of: Option<usize>,
    #[serde(flatten)]
    of_cause: Option<OfCause<'a>>,
}

#[derive(Serialize)]
struct OfCause<'a> {
    object: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    object_nid: Option<String>,
    end: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other_suspects: &'a [String],
    recovered: bool,
    summary: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_heard: Option<String>,
}

impl<'a> Finding<'a> {
    /// A cause has the place of its first symptom, and so a rule's name and keys.
    fn cause(explained: &'a Explained, names: &Names) -> Self {
        let cause = &explained.cause;
        let nid = cause.object.peer().or(cause.object.local());
        Self {
            severity: cause.severity.name(),
            remedy: &cause.remedy,
            first_seen_ms: milliseconds(cause.seen[0]),
            last_seen_ms: milliseconds(cause.seen[1]),
            first_seen: clock::full(cause.times[0]),
            last_seen: clock::full(cause.times[1]),
            of_cause: Some(OfCause {
                other_suspects: &cause.others,
                recovered: cause.outcome == Outcome::Recovered,
                object: cause.object.to_string(),
                object_nid: nid.map(|nid| nid.to_string()),
                end: cause.end.name(),
                summary: &cause.summary,
                last_heard: cause.since.and_then(clock::full),
            }),
            ..Self::of(explained, &explained.symptoms[0], names)
        }
    }

    fn of(explained: &Explained, problem: &'a Problem, names: &Names) -> Self {
        let finding = &problem.finding;
        let (id, pool, cpt) = match &finding.subject {
            Subject::Conn { id, .. } => (Some(*id), None, None),
            Subject::Partition { cpt, .. } => (None, None, Some(*cpt)),
            Subject::Pool { pool, cpt } => (None, Some(pool.as_str()), Some(*cpt)),
            _ => (None, None, None),
        };
        Self {
            rule: problem.rule.name(),
            severity: explained.severity_of(problem).name(),
            subject: finding.subject.to_string(),
            peer_nid: finding.subject.peer().map(|nid| nid.to_string()),
            primary_nid: problem.primary.map(|nid| nid.to_string()),
            host: finding.subject.peer().and_then(|nid| names.host(nid)),
            local_nid: finding.subject.local().map(|nid| nid.to_string()),
            net: match finding.subject {
                Subject::RemoteNet(net) => Some(net.to_string()),
                _ => None,
            },
            id,
            pool,
            cpt,
            portal: match finding.subject {
                Subject::Portal(portal) => Some(portal),
                _ => None,
            },
            evidence: &finding.evidence,
            remedy: &finding.remedy,
            first_seen_ms: milliseconds(problem.seen[0]),
            last_seen_ms: milliseconds(problem.seen[1]),
            first_seen: clock::full(problem.times[0]),
            last_seen: clock::full(problem.times[1]),
            cause: explained.cause.kind.name(),
            symptom_of: None,
            of_cause: None,
        }
    }
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use lnet_sysfs::Origin;

    #[test]
    fn a_finding_has_the_keys_that_apply_to_its_subject() {
        let [peer, local] = ["10.0.0.9@tcp", "10.0.0.1@tcp"].map(|nid| nid.parse().unwrap());
        let pool = "tiny".into();
        for (subject, keys) in [
            (Subject::Node, ""),
            (Subject::RemoteNet(lnet_sysfs::Net::TCP), r#""net":"tcp","#),
            (Subject::Pool { pool, cpt: 1 }, r#""pool":"tiny","cpt":1,"#),
            (
                Subject::Partition { local, cpt: 0 },
                r#""local_nid":"10.0.0.1@tcp","cpt":0,"#,
            ),
            (
                Subject::Conn { peer, local, id: 7 },
                r#""peer_nid":"10.0.0.9@tcp","primary_nid":"10.0.0.9@tcp","local_nid":"10.0.0.1@tcp","id":7,"#,
            ),
        ] {
            let expected = format!(
                r#"{{"rule":"health","severity":"warning","subject":"{subject}",{keys}"evidence":"b","remedy":"c","first_seen_ms":1000,"last_seen_ms":2000,"#
            );
            let diagnosis =
                Diagnosis::of(Origin::Snapshot, &["ni local_nid=A health_value=500"; 2]);
            let explained = &diagnosis.explained()[0];
            let mut problem = explained.symptoms[0].clone();
            (problem.primary, problem.seen) = (subject.peer(), [1, 2].map(Duration::from_secs));
            let finding = &mut problem.finding;
            (finding.subject, finding.evidence, finding.remedy) = (subject, "b".into(), "c".into());
            let found = serde_json::to_string(&Finding::of(explained, &problem, &Names::default()))
                .unwrap();
            assert!(found.starts_with(&expected), "{found}");
            assert!(found.ends_with(r#""cause":"errors"}"#), "{found}");
        }
    }

    #[test]
    fn a_cause_has_its_object_its_end_and_its_summary() {
        let diagnosis = Diagnosis::of(Origin::Snapshot, &["counters drop_rules=1"; 2]);
        let cause = Finding::cause(&diagnosis.explained()[0], &Names::default());
        let found = serde_json::to_string(&cause).unwrap();
        let expected = r#""cause":"fault-rules","object":"this node","end":"local","recovered":false,"summary":"LNet has rules for fault injection: 1 to drop messages."}"#;
        assert!(found.ends_with(expected), "{found}");
    }
}
