//! How an identifier is spelled before it is hashed.
//!
//! Stored pseudonyms depend on every step here, so an identifier that is accepted must keep its
//! spelling for ever. Unicode promises that of folding and NFC, for assigned code points.
//! docs/private-matching.md states the steps for other implementations.

use std::borrow::Cow;

use clap::ValueEnum;
use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// Why a cell is no identifier. It never shows the cell.
pub type Refusal = Cow<'static, str>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Spelling {
    /// Trimmed, with its case folded, in NFC and without invisible marks
    #[default]
    Text,
    /// As text, and it must be one address
    Email,
    /// Its digits, after any plus sign; it must be one number
    Phone,
    /// As it stands
    Exact,
}

impl Spelling {
    pub fn name(self) -> String {
        self.to_possible_value()
            .expect("none is skipped")
            .get_name()
            .into()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::from_str(name, true).ok()
    }

    /// Empty for a blank cell.
    pub fn spell(self, cell: &[u8]) -> Result<Cow<'_, str>, Refusal> {
        let cell = str::from_utf8(cell).map_err(|_| {
            "it is not UTF-8, so other lines may be misread too; name the file's encoding with --input-encoding"
        })?;
        let trimmed = cell.trim_matches([' ', '\t', '\r', '\n']);
        if self == Self::Exact && !trimmed.is_empty() {
            return check_characters(cell).map(|()| cell.into());
        }
        check_characters(trimmed)?;
        let is_folded = |byte: u8| byte.is_ascii() && !byte.is_ascii_uppercase();
        let text = match trimmed.bytes().all(is_folded) {
            true => without_spreadsheet_marks(trimmed)?.into(),
            false => Cow::Owned(without_spreadsheet_marks(&fold(trimmed))?.into()),
        };
        match self {
            _ if text.is_empty() => Ok(text),
            Self::Email if !is_email(&text) => Err("it is not an email address".into()),
            Self::Phone => phone(&text)
                .map(Cow::Owned)
                .ok_or("it is not a phone number".into()),
            _ => Ok(text),
        }
    }
}

/// These come of damage or of the wrong encoding, and an unassigned code point may yet get a case.
fn check_characters(text: &str) -> Result<(), Refusal> {
    for character in text
        .chars()
        .filter(|character| !matches!(character, ' '..='~'))
    {
        let what = match character {
            '\0' => "a NUL, as UTF-16 with no byte order mark does; see --input-encoding",
            '\t' => "a tab, which is a control character",
            '\r' | '\n' => "a line end, which is a control character",
            '\u{fffd}' => "which stands for text that a conversion lost",
            _ if character.is_control() => {
                "a control character; if the file is not UTF-8, see --input-encoding"
            }
            _ if character.general_category() == GeneralCategory::Unassigned => {
                "an unassigned code point"
            }
            _ => continue,
        };
        return Err(format!("it holds U+{:04X}, {what}", u32::from(character)).into());
    }
    Ok(())
}

/// Default_Ignorable_Code_Point, as of Unicode 16. It is listed because that property may change.
fn is_invisible(character: char) -> bool {
    matches!(
        u32::from(character),
        0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200b..=0x200f
            | 0x202a..=0x202e | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f | 0xfeff | 0xffa0
            | 0xfff0..=0xfff8 | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff
    )
}

/// The categories Zs, Zl and Zp.
fn is_space(character: char) -> bool {
    matches!(
        u32::from(character),
        0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000
    )
}

/// What all spellings of the same words have in common.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.trim_matches(' ').to_ascii_lowercase();
    }
    let visible = text.chars().filter(|&character| !is_invisible(character));
    let plain = visible.map(|character| if is_space(character) { ' ' } else { character });
    let decomposed: String = plain.nfd().collect();
    UniCase::unicode(decomposed.trim_matches(' '))
        .to_folded_case()
        .nfc()
        .collect()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Undoes what guards a number from a spreadsheet, and what one adds to a whole number.
fn without_spreadsheet_marks(text: &str) -> Result<&str, Refusal> {
    let formula = text
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let guarded = text
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with('+') || is_digits(rest));
    let whole = text.strip_suffix(".0").filter(|rest| is_digits(rest));
    if let Some((mantissa, exponent)) = text.split_once("e+")
        && let (units, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, "0"))
        && units.len() == 1
        && [units, fraction, exponent].into_iter().all(is_digits)
    {
        return Err("it is a number that a spreadsheet has rounded, like 4.47E+11; export the column as text".into());
    }
    Ok(formula.or(guarded).or(whole).unwrap_or(text))
}

fn is_email(text: &str) -> bool {
    use GeneralCategoryGroup::{Letter, Mark, Number};
    let is_made_of = |part: &str, signs: &str| {
        !part.is_empty()
            && part.chars().all(|character| match character.is_ascii() {
                true => character.is_ascii_alphanumeric() || signs.contains(character),
                false => matches!(character.general_category_group(), Letter | Mark | Number),
            })
    };
    text.split_once('@').is_some_and(|(user, domain)| {
        is_made_of(user, ".!#$%&'*+-/=?^_`{|}~")
            && domain.contains('.')
            && domain.split('.').all(|label| is_made_of(label, "-_"))
    })
}

fn phone(text: &str) -> Option<String> {
    // In +44 (0)20…, the 0 is dialled only from within the country.
    let text = if text.contains('+') {
        &text.replacen("(0)", "", 1)
    } else {
        text
    };
    let is_filler = |character| {
        matches!(
            character,
            ' ' | '-' | '.' | '/' | '(' | ')' | '\u{2010}'..='\u{2015}' | '\u{2212}'
        )
    };
    let number = text.replace(is_filler, "");
    let digits = number.strip_prefix('+').unwrap_or(&number);
    // E.164 allows 15 digits, and a prefix such as 00 or 011 may stand before them.
    (is_digits(digits) && (6..=18).contains(&digits.len())).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::Spelling::{Email, Exact, Phone, Text};
    use super::*;

    #[test]
    fn spellings_never_change() {
        for (spelling, cell, expected) in [
            (Text, " Ann\u{a0}ROY\t", "ann roy"),
            (Text, "\u{202a}Jose\u{301}\u{200b} \u{202c}", "jos\u{e9}"),
            (Text, "e\u{200d}\u{301}", "\u{e9}"),
            (
                Text,
                "Straße ΟΔΟΣ οδος İ ﬁ",
                "strasse οδοσ οδοσ i\u{307} fi",
            ),
            (Text, "\u{3b1}\u{345}\u{301}", "\u{3ac}\u{3b9}"),
            (Text, "Ａ  b", "ａ  b"),
            (Text, "=\"0770\"", "0770"),
            (Text, "'+44 77", "+44 77"),
            (Text, "'0770", "0770"),
            (Text, "'t Hooft", "'t hooft"),
            (Text, "10452.0", "10452"),
            (Text, "v1.0", "v1.0"),
            (Text, "12e+3", "12e+3"),
            (Text, "\u{feff}\u{3000}", ""),
            (Email, " O'Neil+x@Example.COM", "o'neil+x@example.com"),
            (Email, "rene\u{301}e@bücher.example", "renée@bücher.example"),
            (Email, " ", ""),
            (Phone, "+1 (555) 010\u{2011}0001", "+15550100001"),
            (Phone, "+44 (0)20 7946.0958", "+442079460958"),
            (Phone, "(+44) (0)20 79460958", "+442079460958"),
            (Phone, "447700900123.0", "447700900123"),
            (Phone, "=\"07700 900123\"", "07700900123"),
            (Exact, " Zoe\u{308} ", " Zoe\u{308} "),
            (Exact, " \t", ""),
        ] {
            assert_eq!(
                spelling.spell(cell.as_bytes()).unwrap(),
                expected,
                "{cell:?}"
            );
        }
    }

    #[test]
    fn what_is_no_identifier_is_refused() {
        let damaged = [
            "a\0b",
            "a\tb",
            "a\u{85}",
            "\u{378}",
            "\u{ffff}",
            "ren\u{fffd}e",
        ];
        let emails = [
            "ann",
            "a@b",
            "a@b.c.",
            "Ann <a@b.c>",
            "a@b.c;d@e.f",
            "mailto:a@b.c",
            "renÃ©e@b.c",
        ];
        for (spelling, cells) in [
            (Exact, &damaged[..]),
            (Text, &damaged),
            (Text, &["4.47701E+11", "4,47701E+11", "1e+15"]),
            (Email, &emails),
            (
                Phone,
                &[
                    "12345",
                    "555 0100 ext 2",
                    "1+5550100001",
                    "-",
                    "5550100001 / 5550100002",
                ],
            ),
        ] {
            for cell in cells {
                assert!(
                    spelling.spell(cell.as_bytes()).is_err(),
                    "{spelling:?} {cell:?}"
                );
            }
        }
    }

    /// A character that is accepted before it can be folded would change its pseudonym later.
    #[test]
    fn the_unicode_tables_are_of_one_age() {
        let (major, minor, _) = unicode_normalization::UNICODE_VERSION;
        let (assigned_major, assigned_minor, _) = unicode_properties::UNICODE_VERSION;
        assert!((assigned_major, assigned_minor) <= (major.into(), minor.into()));
        // The folding table does not say its version, but it must know every cased script.
        let capitals = ('\u{10000}'..'\u{20000}').chain('\u{a640}'..'\u{a800}');
        let unfolded = capitals.filter(|capital| {
            capital.general_category() == GeneralCategory::UppercaseLetter
                && !('\u{1d400}'..'\u{1d800}').contains(capital)
                && fold(&capital.to_string()) == capital.to_string()
        });
        assert_eq!(unfolded.collect::<String>(), "");
    }
}
