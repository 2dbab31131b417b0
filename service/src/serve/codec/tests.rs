use eccd_engine::rows::Jobs;
use eccd_engine::{Anonymous, Service};
use eccd_proto::json;
use eccd_proto::schema::FieldMut;
use eccd_proto::v1::{job::Request, *};
use prost::Message;

use super::*;

/// The job that each row stands for.
fn rows(jobs: Jobs) -> Vec<Result<Request>> {
    let row = |row| {
        let mut request = jobs.request.clone()?;
        request.visit(&mut |field, value| {
            let column = jobs.columns.iter().find(|column| column.field == field);
            match (column.map(|column| column.at(row).to_vec()), value) {
                (Some(cell), FieldMut::OptionalBytes(value)) => *value = Some(cell),
                (Some(cell), FieldMut::Text(value)) => *value = String::from_utf8(cell).unwrap(),
                (cell, _) => assert_eq!(cell, None),
            }
        });
        Ok(request)
    };
    (0..jobs.rows).map(row).collect()
}

fn random_job(rng: &mut fastrand::Rng, shape: u8) -> Job {
    let mut bytes = || Some(Vec::from_iter((0..rng.usize(..200)).map(|_| rng.u8(..))));
    let key = format!("k{}", shape % 2);
    match shape / 2 {
        0 => SignRequest {
            key,
            message: bytes(),
            ..Default::default()
        }
        .into(),
        1 => SignRequest {
            key,
            private_key: bytes(),
            digest: bytes(),
            prehash: true,
            ..Default::default()
        }
        .into(),
        2 => VerifyRequest {
            key,
            message: bytes(),
            ..Default::default()
        }
        .into(),
        3 => KeyPairRequest {
            algorithm: key,
            ..Default::default()
        }
        .into(),
        4 => JwtSignRequest {
            key,
            claims: String::from_utf8_lossy(&bytes().unwrap()).into(),
            ..Default::default()
        }
        .into(),
        _ => OprfBlindEvaluateRequest {
            key,
            blinded_elements: Vec::from_iter(bytes()),
            info: bytes(),
            ..Default::default()
        }
        .into(),
    }
}

/// Changes a job in a way that leaves the batch around it well formed.
fn damage(rng: &mut fastrand::Rng, protocol: Protocol, job: &mut Vec<u8>) {
    let at = rng.usize(..job.len());
    let before = job.clone();
    match (protocol, rng.u8(..3)) {
        (Protocol::Http, 0) => drop(job.splice(at..at, *br"\n")),
        (Protocol::Http, 1) => job.insert(at, *rng.choice(b" -=_A").unwrap()),
        (Protocol::Http, _) => drop(job.splice(at..at, *br#"","message":""#)),
        (Protocol::Grpc, 0) => job.extend_from_within(..),
        (Protocol::Grpc, _) => job[at] = rng.u8(..64),
    }
    if protocol == Protocol::Http && serde_json::from_slice::<serde_json::Value>(job).is_err() {
        *job = before;
    }
}

#[tokio::test]
async fn the_runs_of_a_batch_are_its_jobs_decoded_one_by_one() {
    let service = Service::new(&Default::default(), &Default::default()).unwrap();
    let (mut rng, mut longest) = (fastrand::Rng::with_seed(1), [0; 2]);
    for protocol in [Protocol::Http, Protocol::Grpc].repeat(30) {
        let (mut encoded, change) = (Vec::new(), [1, 3, 20, 1000][rng.usize(..4)]);
        let mut shape = rng.u8(..12);
        for _ in 0..rng.usize(..600) {
            shape = if rng.usize(..change) == 0 {
                rng.u8(..12)
            } else {
                shape
            };
            let job = random_job(&mut rng, shape);
            let mut job = match protocol {
                Protocol::Http => json::to_vec(&job),
                Protocol::Grpc => job.encode_to_vec(),
            };
            if rng.usize(..change) == 0 {
                damage(&mut rng, protocol, &mut job);
            }
            encoded.push(job);
        }
        let mut body = Vec::new();
        match protocol {
            Protocol::Http => body = [br#"{"jobs":["#, &encoded.join(&b',')[..], b"]}"].concat(),
            Protocol::Grpc => prost::encoding::bytes::encode_repeated(1, &encoded, &mut body),
        }
        let (share, mut jobs) = (service.share(&Anonymous), EncodedJobs::default());
        let count = split_batch(
            &service,
            &Anonymous,
            protocol,
            &body.into(),
            &share,
            &mut jobs,
        )
        .await;
        assert_eq!(count, Ok(encoded.len()));
        let most = &mut longest[protocol as usize];
        let runs = jobs
            .runs
            .into_iter()
            .inspect(|run| *most = run.rows.max(*most));
        let mut found = runs.flat_map(|run| rows(run.decode(protocol, 1024)));
        for job in encoded {
            assert!(found.next() == Some(read::job(protocol, job.into(), 1024)));
        }
        assert!(found.next().is_none());
    }
    assert_eq!(longest, [WINDOW_JOBS; 2]);
}
