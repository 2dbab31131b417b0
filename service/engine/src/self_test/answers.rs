//! Reads `answers.txt`.

use base64ct::{Base64, Encoding};

const ANSWERS: &str = include_str!("answers.txt");

pub struct Answer {
    pub name: &'static str,
    pub at_every_width: bool,
    pub key: Vec<u8>,
    pub input: Vec<u8>,
    pub output: Vec<u8>,
}

fn parse(line: &'static str) -> Option<Answer> {
    let mut words = line.split(' ');
    let (name, widths) = (words.next()?, words.next()?);
    let mut bytes = || match words.next()? {
        "-" => Some(Vec::new()),
        word => Base64::decode_vec(word).ok(),
    };
    Some(Answer {
        name,
        at_every_width: widths == "every",
        key: bytes()?,
        input: bytes()?,
        output: bytes()?,
    })
}

fn starting_with(start: String) -> impl Iterator<Item = Answer> {
    let lines = ANSWERS
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines = lines.filter(move |line| line.starts_with(&start));
    lines.map(|line| parse(line).expect("the file is part of the program"))
}

pub fn all() -> impl Iterator<Item = Answer> {
    starting_with(String::new())
}

pub fn named(name: &str) -> impl Iterator<Item = Answer> + use<> {
    starting_with(format!("{name} "))
}
