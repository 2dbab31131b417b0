//! ML-DSA beside libcrux, in every lane.

mod edges;
mod interop;
mod oracle;
mod published;

use std::io::Write;

use eccd_ffi::{
    Engine, Error, Field, Key, MlDsa, MlDsaExpandedKey, MlDsaExpandedPublicKey, MlDsaInput,
    MlDsaMu, MlDsaPublicKey, MlDsaSignJob, MlDsaVerifyJob,
};

use crate::harness::{
    Case, ENGINES, Outcome, Rng, array, borrow, check_any, check_cases, check_good, check_places,
    check_random, random, random_up_to, wrong_lengths,
};

/// A prime count, so that the cases fall on ever different lanes.
const KEPT_CASES: usize = 13;

/// The sets share their code for lanes, so the cheapest tries every batch size and place.
fn check_set<J>(
    set: MlDsa,
    mut good: impl FnMut(&mut Rng, usize) -> Case<J>,
    odd: &[Case<J>],
    run: impl Fn(&Engine, &[&J]) -> Outcome,
) {
    let mut rng = Rng::with_seed(204);
    let kept = Vec::from_iter((0..KEPT_CASES).map(|i| good(&mut rng, i)));
    check_random(good, &run);
    if set == MlDsa::MlDsa44 {
        check_places(&kept, odd, run);
    } else {
        check_cases(&kept, &run);
        check_cases(odd, run);
    }
}

fn another(set: MlDsa) -> (MlDsa, Error) {
    let other = *MlDsa::ALL.iter().find(|&&other| other != set).unwrap();
    let (expected, actual) = (set.name(), other.name());
    (other, Error::WrongAlgorithm { expected, actual })
}

#[derive(Clone, Default)]
struct Input {
    message: Vec<u8>,
    context: Vec<u8>,
    /// If given, it stands for the others.
    mu: Option<Vec<u8>>,
}

impl Input {
    fn random(rng: &mut Rng, public_key: &[u8]) -> Self {
        let (message, context) = (random_up_to(rng, 700), random_up_to(rng, 255));
        let mu = (rng.u8(..4) == 0).then(|| oracle::mu(public_key, &message, &context));
        Self {
            message,
            context,
            mu,
        }
    }

    fn of_mu(mu: Vec<u8>) -> Self {
        Self {
            mu: Some(mu),
            ..Self::default()
        }
    }

    fn bad() -> impl Iterator<Item = (Self, Error)> {
        let long = Self {
            context: vec![0; 256],
            ..Self::default()
        };
        let too_long = Error::TooLong {
            field: Field::Context,
            max: 255,
            actual: 256,
        };
        let mus = wrong_lengths(Field::Mu, 64).map(|(mu, error)| (Self::of_mu(mu), error));
        mus.chain([(long, too_long)])
    }

    fn borrow(&self) -> MlDsaInput<'_> {
        let (message, context) = (&self.message, &self.context);
        match &self.mu {
            Some(mu) => MlDsaInput::Mu(mu),
            None => MlDsaInput::Message { message, context },
        }
    }
}

fn expand(engine: &Engine, set: MlDsa, seed: &[u8]) -> MlDsaExpandedKey {
    engine.ml_dsa_expand(set, &[seed]).into_single().unwrap()
}

#[derive(Default)]
struct Signing {
    seed: Vec<u8>,
    expanded: Option<MlDsaExpandedKey>,
    input: Input,
    random: [u8; 32],
}

fn signing_case(set: MlDsa, rng: &mut Rng, expanded: bool) -> Case<Signing> {
    let (seed, random) = (random(rng, 32), array(&random(rng, 32)));
    let input = Input::random(rng, &oracle::public_key(set, &seed));
    let expected = oracle::sign(set, &seed, &input.message, &input.context, random);
    // One engine expands the key, and all use it.
    let expanded = expanded.then(|| expand(rng.choice(ENGINES.iter()).unwrap(), set, &seed));
    Case::ok(
        Signing {
            seed,
            expanded,
            input,
            random,
        },
        expected,
    )
}

fn sign(set: MlDsa) -> impl Fn(&Engine, &[&Signing]) -> Outcome {
    move |engine, jobs| {
        let random = borrow(jobs, |job| job.random);
        let jobs = borrow(jobs, |job| MlDsaSignJob {
            key: job
                .expanded
                .as_ref()
                .map_or(Key::Raw(&job.seed), Key::Loaded),
            input: job.input.borrow(),
        });
        Outcome::bytes(engine.insecure_ml_dsa_sign_with(set, &jobs, &random))
    }
}

#[derive(Default)]
struct Verifying {
    public_key: Vec<u8>,
    expanded: Option<MlDsaExpandedPublicKey>,
    input: Input,
    signature: Vec<u8>,
}

impl Verifying {
    fn expanded_by(self, engine: &Engine, set: MlDsa) -> Self {
        let keys = engine.ml_dsa_expand_public(set, &[&self.public_key]);
        Self {
            expanded: Some(keys.into_single().unwrap()),
            ..self
        }
    }

    fn judged_by_libcrux(self, set: MlDsa, valid: bool) -> Case<Self> {
        let Input {
            message, context, ..
        } = &self.input;
        let verdict = oracle::verify(set, &self.public_key, message, context, &self.signature);
        assert_eq!(verdict, valid);
        Case::ok(self, [u8::from(valid)])
    }
}

fn verifying(set: MlDsa, rng: &mut Rng) -> Verifying {
    let Case { job, expected } = signing_case(set, rng, false);
    Verifying {
        public_key: oracle::public_key(set, &job.seed),
        expanded: None,
        input: job.input,
        signature: expected.unwrap(),
    }
}

fn verify(set: MlDsa) -> impl Fn(&Engine, &[&Verifying]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |job| MlDsaVerifyJob {
            public_key: match &job.expanded {
                Some(key) => MlDsaPublicKey::Expanded(key),
                None => MlDsaPublicKey::Encoded(&job.public_key),
            },
            input: job.input.borrow(),
            signature: &job.signature,
        });
        Outcome::of(engine.ml_dsa_verify(set, &jobs), |valid| vec![valid.into()])
    }
}

fn generate(set: MlDsa) -> impl Fn(&Engine, &[&Vec<u8>]) -> Outcome {
    move |engine, seeds| {
        Outcome::of(engine.ml_dsa_keys(set, seeds), |key| {
            key.public_key().into()
        })
    }
}

#[test]
fn public_keys_are_libcruxs_in_every_lane() {
    for &set in MlDsa::ALL {
        let good = |rng: &mut Rng, _| {
            let seed = random(rng, 32);
            Case::ok(seed.clone(), oracle::public_key(set, &seed))
        };
        let odd = wrong_lengths(Field::PrivateKey, 32).map(|(seed, error)| Case::err(seed, error));
        check_set(set, good, &Vec::from_iter(odd), generate(set));
    }
}

#[test]
fn signatures_are_libcruxs_in_every_lane() {
    for &set in MlDsa::ALL {
        let seeds = wrong_lengths(Field::PrivateKey, 32);
        let seeds = seeds.map(|(seed, error)| {
            (
                Signing {
                    seed,
                    ..Signing::default()
                },
                error,
            )
        });
        let inputs = Input::bad().map(|(input, error)| {
            (
                Signing {
                    seed: vec![1; 32],
                    input,
                    ..Signing::default()
                },
                error,
            )
        });
        let (other, wrong_set) = another(set);
        let expanded = Some(expand(&ENGINES[0], other, &[1; 32]));
        let foreign = (
            Signing {
                expanded,
                ..Signing::default()
            },
            wrong_set,
        );
        let odd = seeds.chain(inputs).chain([foreign]);
        let odd = Vec::from_iter(odd.map(|(job, error)| Case::err(job, error)));
        check_set(
            set,
            |rng, i| signing_case(set, rng, i % 3 != 1),
            &odd,
            sign(set),
        );
    }
}

#[test]
fn more_seeds_than_a_call_expands_at_once_each_sign_their_own_job() {
    let (set, rng) = (MlDsa::MlDsa44, &mut Rng::with_seed(3));
    let mut cases = Vec::from_iter((0..35).map(|i| signing_case(set, rng, i == 16)));
    // Where an earlier group had a good key.
    let (seed, error) = wrong_lengths(Field::PrivateKey, 32).last().unwrap();
    cases[20] = Case::err(
        Signing {
            seed,
            ..Signing::default()
        },
        error,
    );
    check_any(&Engine::default(), &cases, &sign(set));
}

#[test]
fn a_job_that_is_rejected_many_times_runs_beside_those_that_never_are() {
    for &set in MlDsa::ALL {
        let rng = &mut Rng::with_seed(5);
        let (seed, engine) = (random(rng, 32), Engine::default());
        let (key, public_key) = (expand(&engine, set, &seed), oracle::public_key(set, &seed));
        let mu = oracle::mu(&public_key, b"", b"");
        // Our signer only searches: the expected bytes are libcrux's.
        let mut case_with = |wanted: fn(usize) -> bool| loop {
            let random = array(&random(rng, 32));
            let job = MlDsaSignJob {
                key: Key::Loaded(&key),
                input: MlDsaInput::Mu(&mu),
            };
            let ours = engine
                .insecure_ml_dsa_sign_with(set, &[job], &[random])
                .into_single();
            if wanted(oracle::rejections(set, &seed, &mu, &random, &ours.unwrap())) {
                let job = Signing {
                    seed: seed.clone(),
                    random,
                    ..Signing::default()
                };
                break Case::ok(job, oracle::sign(set, &seed, b"", b"", random));
            }
        };
        let mut cases = Vec::from_iter((0..10).map(|_| case_with(|rejections| rejections == 0)));
        cases.insert(0, case_with(|rejections| rejections >= 20));
        for place in 0..cases.len() {
            cases.swap(place.saturating_sub(1), place);
            for engine in ENGINES
                .iter()
                .filter(|engine| engine.max_lanes() == engine.lanes())
            {
                check_good(engine, &cases, &sign(set));
                check_good(engine, &cases[place.saturating_sub(1)..=place], &sign(set));
            }
        }
    }
}

#[test]
fn verdicts_are_libcruxs_in_every_lane() {
    for &set in MlDsa::ALL {
        let rng = &mut Rng::with_seed(8);
        let changes: [fn(&mut Verifying); 9] = [
            |job| job.signature[0] ^= 1,
            |job| job.signature[700] ^= 1,
            |job| *job.signature.last_mut().unwrap() = 255,
            |job| job.signature.push(0),
            |job| job.signature.clear(),
            |job| job.public_key[0] ^= 1,
            |job| job.public_key[700] ^= 1,
            |job| {
                job.input = Input {
                    message: vec![1],
                    mu: None,
                    ..job.input.clone()
                }
            },
            |job| {
                job.input = Input {
                    context: vec![1],
                    mu: None,
                    ..job.input.clone()
                }
            },
        ];
        let mut odd = Vec::new();
        for change in changes {
            let mut job = verifying(set, rng);
            job.input.mu = None;
            change(&mut job);
            odd.push(job.judged_by_libcrux(set, false));
        }
        for (public_key, error) in wrong_lengths(Field::PublicKey, set.public_key_len()) {
            odd.push(Case::err(
                Verifying {
                    public_key,
                    ..verifying(set, rng)
                },
                error,
            ));
        }
        for (input, error) in Input::bad() {
            odd.push(Case::err(
                Verifying {
                    input,
                    ..verifying(set, rng)
                },
                error,
            ));
        }
        let (other, wrong_set) = another(set);
        odd.push(Case::err(
            verifying(other, rng).expanded_by(&ENGINES[0], other),
            wrong_set,
        ));

        let good = |rng: &mut Rng, i: usize| {
            let job = match verifying(set, rng) {
                job if i % 3 == 1 => job.expanded_by(rng.choice(ENGINES.iter()).unwrap(), set),
                job => job,
            };
            Case::ok(job, [1])
        };
        check_set(set, good, &odd, verify(set));
    }
}

#[test]
fn a_public_key_of_the_wrong_length_fails_its_own_expansion() {
    let set = MlDsa::MlDsa65;
    let job = verifying(set, &mut Rng::with_seed(1));
    for (bad, error) in wrong_lengths(Field::PublicKey, set.public_key_len()) {
        let keys = [&vec![7; set.public_key_len()], &bad, &job.public_key];
        let keys = Engine::default().ml_dsa_expand_public(set, &keys);
        assert_eq!(keys[1].as_ref().err(), Some(&error));
        let jobs = [0, 2].map(|i| MlDsaVerifyJob {
            public_key: MlDsaPublicKey::Expanded(keys[i].as_ref().unwrap()),
            input: job.input.borrow(),
            signature: &job.signature,
        });
        assert_eq!(
            *Engine::default().ml_dsa_verify(set, &jobs),
            [Ok(false), Ok(true)]
        );
    }
}

#[test]
fn signatures_are_hedged_and_new_keys_are_fresh() {
    let (engine, set) = (Engine::default(), MlDsa::MlDsa65);
    let keys = Vec::from_iter(
        engine
            .generate_ml_dsa_keys(set, 2)
            .into_iter()
            .map(Result::unwrap),
    );
    assert_ne!(keys[0].private_key(), keys[1].private_key());
    let (seed, public_key) = (keys[0].private_key(), keys[0].public_key());
    assert!(!format!("{:?}", keys[0]).contains(&hex::encode(seed)));

    let (expanded, input) = (expand(&engine, set, seed), MlDsaInput::new(b"again"));
    let jobs = [Key::Raw(seed), Key::Loaded(&expanded)].map(|key| MlDsaSignJob { key, input });
    let twice = [(); 2].map(|()| engine.ml_dsa_sign(set, &jobs));
    let mut signatures = Vec::from_iter(twice.into_iter().flatten().map(Result::unwrap));
    for signature in &signatures {
        assert!(oracle::verify(set, public_key, b"again", b"", signature));
        let public_key = MlDsaPublicKey::Expanded(expanded.public());
        let job = MlDsaVerifyJob {
            public_key,
            input,
            signature,
        };
        assert_eq!(engine.ml_dsa_verify(set, &[job]).into_single(), Ok(true));
    }
    signatures.sort();
    signatures.dedup();
    assert_eq!(signatures.len(), 4);
}

#[test]
fn mu_is_the_same_however_the_message_is_cut() {
    let (set, rng) = (MlDsa::MlDsa87, &mut Rng::with_seed(2));
    let (key, message) = (random(rng, set.public_key_len()), random(rng, 1000));
    for (piece, context) in [(1, &[][..]), (135, &[9]), (136, &[9; 255]), (1000, &[])] {
        let mut mu = MlDsaMu::new(set, &key, context).unwrap();
        message
            .chunks(piece)
            .for_each(|piece| mu.write_all(piece).unwrap());
        assert_eq!(mu.finish()[..], oracle::mu(&key, &message, context));
    }
    let refusal = |key, context| MlDsaMu::new(set, key, context).unwrap_err().to_string();
    assert_eq!(
        refusal(&key[1..], &[]),
        "public_key must be 2592 bytes long, not 2591"
    );
    assert_eq!(
        refusal(&key, &[0; 256]),
        "context must be at most 255 bytes long, not 256"
    );
}
