//! No import runs upward: a module may use only those that its parent declares before it.

use std::fs;
use std::iter::Peekable;
use std::path::Path;

/// Words, and every other character by itself. Comments and the file's tests are left out.
fn tokens(source: &str) -> Vec<&str> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let pieces = lines.flat_map(|line| line.split_inclusive(move |letter| !is_in_word(letter)));
    let tokens = pieces.flat_map(|piece| {
        <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|letter| !is_in_word(letter)).len()))
    });
    tokens.filter(|token| !token.trim().is_empty()).collect()
}

/// Reads a path or a `use` tree that goes on from `path`, and adds each path in it to `found`.
fn read_tree<'a>(
    tokens: &mut Peekable<impl Iterator<Item = &'a str>>,
    mut path: Vec<&'a str>,
    found: &mut Vec<Vec<&'a str>>,
) {
    loop {
        match tokens.next() {
            Some("crate") => path.clear(),
            Some("super") => drop(path.pop()),
            Some("{") => {
                while tokens.next_if_eq(&"}").is_none() {
                    read_tree(tokens, path.clone(), found);
                    while tokens
                        .next_if(|token| ![",", "}"].contains(token))
                        .is_some()
                    {}
                    tokens.next_if_eq(&",");
                }
                return;
            }
            name => path.extend(name),
        }
        if tokens
            .next_if_eq(&":")
            .and_then(|_| tokens.next_if_eq(&":"))
            .is_none()
        {
            return found.push(path);
        }
    }
}

/// The paths from the crate's root that the source of `module` names.
fn paths<'a>(source: &'a str, module: &[&'a str]) -> Vec<Vec<&'a str>> {
    let (mut tokens, mut found) = (tokens(source).into_iter().peekable(), Vec::new());
    while let Some(token) = tokens.peek() {
        match *token {
            "crate" | "super" => read_tree(&mut tokens, module.to_vec(), &mut found),
            _ => drop(tokens.next()),
        }
    }
    found
}

/// The position of the module that `parent` declares as `name`, or takes `name` from.
fn layer(parent: &str, name: &str) -> Option<usize> {
    let tokens = tokens(parent);
    let declared = tokens.windows(2).filter(|pair| pair[0] == "mod");
    let modules: Vec<_> = declared.map(|pair| pair[1]).collect();
    let position = |name: &&str| modules.iter().position(|module| module == name);
    let mut statements = tokens.split(|token| *token == ";");
    position(&name).or_else(|| {
        statements
            .find(|all| all.contains(&name))?
            .iter()
            .find_map(position)
    })
}

/// What `source` takes from a later child of the parent, which is at `prefix` and above `module`.
fn upward(parent: &str, prefix: &[&str], module: &[&str], source: &str) -> Vec<String> {
    let own = layer(parent, module[prefix.len()]).expect("the parent declares it");
    let is_upward = |path: &Vec<&str>| {
        let name = path.strip_prefix(prefix).and_then(<[_]>::first);
        name.and_then(|name| layer(parent, name)) > Some(own)
    };
    let paths = paths(source, module).into_iter().filter(is_upward);
    paths
        .map(|path| format!("{} uses {}", module.join("::"), path.join("::")))
        .collect()
}

/// Each source file under `folder` but the tests, with the path of its module.
fn sources(folder: &Path, module: &[String]) -> Vec<(Vec<String>, String)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = [module, &[name.into()]].concat();
        match name {
            "tests" | "lib" | "main" => Vec::new(),
            _ if path.is_dir() => sources(&path, &inner),
            _ if path.extension().is_none_or(|ending| ending != "rs") => Vec::new(),
            "mod" => vec![(module.to_vec(), fs::read_to_string(&path).unwrap())],
            _ => vec![(inner, fs::read_to_string(&path).unwrap())],
        }
    };
    fs::read_dir(folder).unwrap().flat_map(read).collect()
}

#[test]
fn no_import_runs_upward() {
    for (parent, prefix) in [
        ("src/lib.rs", &[][..]),
        ("src/custody/mod.rs", &["custody"]),
        ("engine/src/lib.rs", &[]),
    ] {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(parent);
        let parent = fs::read_to_string(&file).unwrap();
        let top = Vec::from_iter(prefix.iter().map(|name| name.to_string()));
        let mut sources = sources(file.parent().unwrap(), &top);
        sources.retain(|(module, _)| *module != top);
        assert!(sources.len() > 10, "{file:?}");
        let faults = sources.iter().flat_map(|(module, source)| {
            let module = Vec::from_iter(module.iter().map(String::as_str));
            upward(&parent, prefix, &module, source)
        });
        assert_eq!(Vec::from_iter(faults), [""; 0]);
    }
}

#[test]
fn every_way_to_write_an_upward_import_is_found() {
    let parent = "mod low;\npub mod own;\nmod high;\npub use high::Top;";
    let check = |source| upward(parent, &[], &["own", "file"], source);
    for source in [
        "use crate::high::Thing;",
        "use crate::{low::{A, B as C}, high};",
        "use super::super::high::*;",
        "fn f() { crate::high::g::<u8>() }",
        "use crate::Top;",
    ] {
        assert_eq!(check(source).len(), 1, "{source}");
    }
    for source in [
        "use crate::low::high;",
        "use super::high;",
        "/// [`crate::high`]",
        "pub(crate) fn high() {}",
    ] {
        assert_eq!(check(source), [""; 0], "{source}");
    }
}
