//! Bytes as UTF-8, by their byte order mark or the encoding that the user names.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Input, invalid};

/// Also says whether the file had a mark or was converted. UTF-8 passes unchecked, so that a cell
/// which nobody asks for keeps its bytes.
pub fn decode(
    input: impl Read + Send + 'static,
    named: Option<&'static Encoding>,
) -> io::Result<(Input, bool)> {
    let (mut input, mut head) = (BufReader::new(input), Vec::new());
    // No mark holds a line end, so a pipe's short first line is not waited on.
    input.by_ref().take(3).read_until(b'\n', &mut head)?;
    let (encoding, mark) = Encoding::for_bom(&head).unwrap_or((named.unwrap_or(UTF_8), 0));
    let rest = Cursor::new(head.split_off(mark)).chain(input);
    if encoding == UTF_8 {
        return Ok((Box::new(rest), mark > 0));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding)).bom_sniffing(false);
    Ok((Box::new(decoder.build(rest)), true))
}

/// The error for a file that starts like one of the formats that tables come in, and is not text.
pub fn binary_kind(start: &[u8]) -> Option<io::Error> {
    let (kind, way_out) = match start {
        [0x1f, 0x8b, ..] => ("compressed with gzip", "unpack it, as with `gunzip -c`"),
        [b'P', b'K', 3, 4, ..] => ("an .xlsx workbook or another zip file", "save it as CSV"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("an .xls workbook", "save it as CSV"),
        _ => return None,
    };
    Some(invalid(format!(
        "line 1 is not text: the file is {kind}; {way_out}"
    )))
}
