//! What a token may touch: lists of names, in which `*` stands for any run of characters.

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::name;
use eccd_proto::JobKind;

/// Each job tries the patterns in turn, so their number is bounded.
const MAX_PATTERNS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope(Box<[Pattern]>);

/// The text around the stars: one part for a plain name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pattern(Box<[Box<str>]>);

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self(text.split('*').map(Box::from).collect())
    }

    /// The earliest match of each inner part leaves the most for the next, so nothing is retried.
    pub fn matches(&self, name: &str) -> bool {
        let [first, inner @ .., last] = &*self.0 else {
            return *self.0[0] == *name;
        };
        // An empty part points nowhere, which costs an AVX-512 `memcmp` 0.1 µs.
        let between = match (&**first, &**last) {
            ("", "") => Some(name),
            (first, "") => name.strip_prefix(first),
            ("", last) => name.strip_suffix(last),
            (first, last) => name
                .strip_prefix(first)
                .and_then(|rest| rest.strip_suffix(last)),
        };
        let after = |rest, part: &str| Some(str::split_once(rest, part)?.1);
        between
            .and_then(|rest| inner.iter().try_fold(rest, |rest, part| after(rest, part)))
            .is_some()
    }
}

/// Names that stand together in sorted order: `first` alone, or all that begin with it.
#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub first: &'a str,
    exact: bool,
}

impl Span<'_> {
    pub const ALL: Self = Span {
        first: "",
        exact: false,
    };

    pub fn contains(self, name: &str) -> bool {
        name.strip_prefix(self.first)
            .is_some_and(|rest| rest.is_empty() || !self.exact)
    }
}

impl Scope {
    pub fn of_keys(field: &str, patterns: &[String]) -> Result<Self> {
        Self::checked(field, patterns, |pattern| {
            name::check(field, &pattern.replace('*', "x"))?;
            Ok(Pattern::new(pattern))
        })
    }

    /// A pattern that matches no job is a slip, and is refused.
    pub fn of_jobs(patterns: &[String]) -> Result<Self> {
        let jobs = || JobKind::ALL.iter().map(|job| job.name());
        Self::checked("jobs", patterns, |text| {
            let pattern =
                (text.len() <= name::MAX_BYTES).then(|| Pattern::new(&text.to_ascii_lowercase()));
            pattern
                .filter(|pattern| jobs().any(|job| pattern.matches(job)))
                .ok_or_else(|| Error::unknown_name("jobs", jobs()))
        })
    }

    fn checked(
        field: &str,
        patterns: &[String],
        check: impl Fn(&str) -> Result<Pattern>,
    ) -> Result<Self> {
        if patterns.len() > MAX_PATTERNS {
            let message = format!("`{field}` takes at most {MAX_PATTERNS} names; use `*` in them");
            return Err(Error::new(Reason::InvalidField, message));
        }
        patterns
            .iter()
            .map(|pattern| check(pattern))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub(super) fn from_stored(text: &str) -> Self {
        Self(text.split_ascii_whitespace().map(Pattern::new).collect())
    }

    pub(super) fn to_stored(&self) -> String {
        self.patterns().join(" ")
    }

    pub fn patterns(&self) -> Vec<String> {
        self.0.iter().map(|pattern| pattern.0.join("*")).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Only a star matches a star, so a pattern that matches another's text matches all its names.
    pub fn includes(&self, other: &Self) -> bool {
        other.patterns().iter().all(|text| self.contains(text))
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self([&*self.0, &*other.0].concat().into())
    }

    /// Spans that hold every name of the scope, in order and without overlap.
    pub(crate) fn spans(&self) -> Vec<Span<'_>> {
        let mut spans = Vec::from_iter(self.0.iter().map(|Pattern(parts)| Span {
            first: &parts[0],
            exact: parts.len() == 1,
        }));
        spans.sort_unstable_by_key(|span| (span.first, span.exact));
        spans.dedup_by(|later, earlier| earlier.contains(later.first));
        spans
    }

    /// Text too long to be a name is not searched.
    pub fn contains(&self, name: &str) -> bool {
        name.len() <= name::MAX_BYTES && self.0.iter().any(|pattern| pattern.matches(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(pattern: &[u8], name: &[u8]) -> bool {
        match pattern.split_first() {
            None => name.is_empty(),
            Some((b'*', rest)) => (0..=name.len()).any(|skip| by_definition(rest, &name[skip..])),
            Some((byte, rest)) => name.first() == Some(byte) && by_definition(rest, &name[1..]),
        }
    }

    fn words(alphabet: &str, longest: usize) -> Vec<String> {
        let mut words = vec![String::new()];
        for _ in 0..longest {
            let longer = words
                .iter()
                .flat_map(|word| alphabet.chars().map(move |c| format!("{word}{c}")));
            words = longer.chain([String::new()]).collect();
        }
        words
    }

    #[test]
    fn every_short_pattern_matches_as_defined() {
        let names = words("ab", 5);
        for text in words("ab*", 5) {
            let pattern = Pattern::new(&text);
            for name in &names {
                let expected = by_definition(text.as_bytes(), name.as_bytes());
                assert_eq!(pattern.matches(name), expected, "{text} on {name}");
            }
        }
    }

    #[test]
    fn a_scope_includes_another_only_if_it_has_all_its_names() {
        let (names, texts) = (words("abc", 5), words("ab*", 4));
        let scopes = Vec::from_iter(texts.iter().map(|text| Scope::from_stored(text)));
        for outer in &scopes {
            assert!(outer.includes(outer));
            for inner in scopes.iter().filter(|inner| outer.includes(inner)) {
                let escapes = |name: &&String| inner.contains(name) && !outer.contains(name);
                assert_eq!(names.iter().find(escapes), None, "{inner:?} in {outer:?}");
            }
        }
    }

    #[test]
    fn scopes_are_checked_and_survive_storage() {
        let scope = Scope::of_jobs(&["SIGN".into(), "hpke_*".into()]).unwrap();
        assert!(scope.contains("sign") && scope.contains("hpke_open") && !scope.contains("verify"));
        assert_eq!(Scope::from_stored(&scope.to_stored()), scope);
        assert!(!Scope::from_stored("").contains(""));
        assert!(Scope::of_jobs(&["sing".into()]).is_err());
        for pattern in ["", "a *", "a?", "a,b"] {
            assert!(
                Scope::of_keys("keys", &[pattern.into()]).is_err(),
                "{pattern}"
            );
        }
    }
}
