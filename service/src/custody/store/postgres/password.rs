//! libpq's password file, whose lines read `host:port:database:user:password`.

/// A backslash takes the next character as it is. `None` stands for a bare `*`.
fn fields(line: &str) -> Vec<Option<String>> {
    let (mut fields, mut field, mut escaped) = (Vec::new(), String::new(), false);
    let mut characters = line.chars().chain([':']);
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                field.extend(characters.next());
                escaped = true;
            }
            ':' => {
                let is_star = field == "*" && !escaped;
                fields.push(Some(std::mem::take(&mut field)).filter(|_| !is_star));
                escaped = false;
            }
            _ => field.push(character),
        }
    }
    fields
}

/// The password of the first line that matches the host, the port, the database and the user.
pub(super) fn find(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().map(fields).find_map(|fields| {
        let mut pairs = fields.iter().zip(wanted);
        let matches =
            pairs.all(|(field, wanted)| field.as_ref().is_none_or(|field| field == wanted));
        fields.get(4).filter(|_| matches)?.clone()
    })
}

#[test]
fn the_first_matching_line_gives_the_password() {
    let file = "# a note\r\ndb:5432:keys:other:no\r\n\\*:*:*:*:no\ndb:*:keys:eccd:a\\:b\\\\c\r\n*:*:*:*:last";
    assert_eq!(find(file, ["db", "1", "keys", "eccd"]).unwrap(), "a:b\\c");
    assert_eq!(find(file, ["db", "1", "other", "eccd"]).unwrap(), "last");
    assert_eq!(find("db:1:keys:eccd", ["db", "1", "keys", "eccd"]), None);
}
