//! Fuzz targets for the reader. docs/internals/testing.md says how to run them for longer.

use std::io::{self, Cursor, Read};

use eccd_fuzz::fuzz;

use super::{ReadArgs, Reader, Shape};

/// A pipe that gives a few bytes at a time.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

fn open(file: impl Into<Vec<u8>>, step: usize, column: Option<&str>) -> Option<Reader> {
    let (pipe, column) = (
        Trickle(Cursor::new(file.into()), step),
        column.map(String::from),
    );
    ReadArgs::default()
        .read(pipe, Shape::of_column(&column))
        .ok()
}

/// The values, and the file as it is put together from the rows. `None` if anything is refused.
fn contents(reader: Option<Reader>) -> Option<(Vec<Vec<u8>>, Vec<u8>)> {
    let mut reader = reader?;
    let (mut values, mut copy, mut whole) = (Vec::new(), reader.head(true), true);
    while let Some(row) = reader.next().ok()? {
        whole &= row.problem.is_none();
        values.push(row.value(0).into_owned());
        copy.extend(row.raw);
    }
    whole.then_some((values, copy))
}

/// The input, unless it has a character that the reader takes for part of the encoding.
fn clean(input: &[u8]) -> Option<&str> {
    let text = str::from_utf8(input).ok()?;
    (!text.contains(['\0', '\r', '\x1a', '\u{feff}'])).then_some(text)
}

fn owned<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<Vec<u8>> {
    parts.map(Into::into).collect()
}

#[test]
fn text_lines() {
    let seeds = ["alice\nZoë 🦀\n\n bob \nlast", "a\n"].map(Vec::from);
    fuzz(&seeds, 100, |input| {
        let lines = |file: &[u8], step| contents(open(file, step, None)).map(|(lines, _)| lines);
        let read = lines(input, usize::MAX);
        assert_eq!(read, lines(input, 1));
        let Some(text) = clean(input) else {
            return false;
        };
        let expected = Some(owned(text.lines()));
        assert_eq!(read, expected);
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        let files: [Vec<u8>; 4] = [
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
            marked.clone().into(),
            text.replace('\n', "\r").into(),
        ];
        for file in files {
            assert_eq!(lines(&file, 1 + file.len() % 7), expected);
        }
        true
    });
}

/// The input is read as it is, and then its parts between `|` are written as cells and read back.
#[test]
fn csv_column() {
    let seeds = [
        "id,mail\n1,\"a,\"\"b\"\"\nc\"\n|2,|d\n",
        "Title\n\nMail;x\na|;b\n",
        "sep=~\r\n\"id\" ~ \"mail\"\r~x\r\n\"1\" b~\"a\"~c\x1a",
    ]
    .map(Vec::from);
    fuzz(&seeds, 200, |input| {
        let column = |file: &[u8]| contents(open(file, usize::MAX, Some("mail")));
        let accepted = column(input).is_some();
        if let Some(text) = clean(input).filter(|text| !text.to_lowercase().contains("mail")) {
            let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
            let rows = text
                .split('|')
                .map(|cell| format!("{0};{0};x\r\n", quoted(cell)));
            let file = format!("before;Mail;after\r\n{}", rows.collect::<String>());
            assert_eq!(
                column(file.as_bytes()),
                Some((owned(text.split('|')), file.into()))
            );
        }
        accepted
    });
}
