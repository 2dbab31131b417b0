//! Tables as people save them, through `--csv-column`.

use crate::desk::{Desk, Ran, as_saved, unmarked};

fn column(desk: &Desk, table: impl AsRef<[u8]>, options: &str) -> Ran {
    desk.pipe(&format!("hash --lines - --csv-column {options}"), table)
}

fn list(desk: &Desk, lines: &str) -> String {
    desk.pipe("hash --lines -", lines).ok()
}

#[test]
fn a_column_gives_the_results_of_its_cells() {
    let desk = Desk::local();
    let expected = list(&desk, "zoë@example.com\na,b;\"c\"\n\n\n 5\" disk\n");
    let table = "Export\n\nid| E-Mail |note\n1|zoë@example.com|\"two\n\nlines\"\n\
        2|\"a,b;\"\"c\"\"\"|\n\n4||x\n5| 5\" disk|x\n";
    for separator in [",", ";", "\t", "|"] {
        for file in as_saved(&table.replace('|', separator)) {
            assert_eq!(
                column(&desk, file, "e-mail").ok(),
                expected,
                "{separator:?}"
            );
        }
    }
}

#[test]
fn how_a_table_is_laid_out_changes_nothing() {
    let desk = Desk::local();
    let expected = list(&desk, "a@x.org\nb@x.org\n");
    for table in [
        "n,\"Wrapped\nheading\",mail,z\r\n1,A,a@x.org,\r\n2,B,b@x.org,\r\n",
        "n\r,mail\nA\r,a@x.org\nB\r,b@x.org\n",
        "n,mail,z\r,a@x.org,\"x\ny\"\r,b@x.org,\n",
        "sep=~\nn,m~mail\nA,B~a@x.org\nC~b@x.org\n",
        "\"n\", \"mail\" \n\"A, B\", \"a@x.org\"\n\"B\", \"b@x.org\"\n",
        "\"mail\" \"n\"\n\"1\" \"a@x.org\" 7\n\"2\" \"b@x.org\" 8\n"
            .replace(' ', "\t")
            .as_str(),
        "n\tmail\n\"Al\" the elder\ta@x.org\nB\tb@x.org\n",
        "Members, March\n\nn,mail\nA,a@x.org\nB,b@x.org\n",
        "# Made: today, by hand\nn,mail\nA,a@x.org\nB,b@x.org\n",
        "Members, March\nMade:,2027-03-01\nn,mail\nA,a@x.org\nB,b@x.org\n",
        "mail\na@x.org\nb@x.org\x1a\x1a",
        "Members\nmail\na@x.org\nb@x.org\n",
        "Person,,Contact\nn,name,mail\n1,A,a@x.org\n2,B,b@x.org\n",
        "mail,contact by\na@x.org,mail\nb@x.org,post\n",
        "n,\u{feff}MAIL\u{a0},z,\nA,a@x.org\nB,b@x.org,,\n",
    ] {
        assert_eq!(column(&desk, table, "mail").ok(), expected, "{table:?}");
    }
    let titled = "Who;Mail\nn;mail\nA;a@x.org\nB;b@x.org\n";
    assert_eq!(column(&desk, titled, "mail --header-line 2").ok(), expected);
    assert_eq!(
        column(&desk, "Ne\u{301}e\na@x.org\nb@x.org", "NÉE").ok(),
        expected
    );
    let legacy = b"N\xe9e\na@x.org\nb@x.org";
    column(&desk, legacy, "Née").fails(2, &["no heading `Née`", "--input-encoding"]);
    assert_eq!(
        column(&desk, legacy, "Née --input-encoding latin1").ok(),
        expected
    );
}

#[test]
fn what_stands_for_no_value_stays_blank() {
    let desk = Desk::local();
    let table = "n,id\n1,NULL\n2,\\N\n3,#N/A\n  \n,\n4,\"NULL\"\n";
    assert_eq!(
        column(&desk, table, "id").ok(),
        list(&desk, "\n\n\n\n\nNULL\n")
    );
    assert_eq!(column(&desk, "", "id").fails(0, &[]), "");
    assert_eq!(column(&desk, "id\n\n", "id --json").ok(), "{}");
}

#[test]
fn an_unclear_table_stops_with_the_line_and_the_cause() {
    let desk = Desk::local();
    #[rustfmt::skip]
    let tables: [(&[u8], &str, usize); 16] = [
        (b"Title\na;b\n1;2\n", "no heading `id`: line 2 has `a`, `b`", 0),
        (b"id,ID\n1,2\n", "two columns", 0),
        (b"A,,Id,\nn,m,o,id\n1,2,3,4\n", "two rows could be the header, line 1 and line 2: line 1 has `A`, `Id`;", 0),
        (b",Id,\nid,2026,2027\n1,2,3\n", "two rows could be", 0),
        (b"n,kind\nA,x\nB,id\nC,y\n", "line 1 has `n`, `kind`", 0),
        (b"n;kinds;m\n1;x,id,y;2\n3;z;4\n", "two rows could be", 0),
        (b"1\nid\n2\n", "two rows could be", 0),
        (b"A,a@x.org\n\nn,id\nB,b@x.org\n", "two rows could be", 0),
        (b"kind\nx\nid\ny\n", "two rows could be", 0),
        (b"n,id\n1,2\n\xef\xbb\xbfID,N\n3,4\n", "comes again, as when files are joined: line 3", 1),
        (b"id\n1\n\"open\nmore\n", "line 3 never closes", 1),
        (b"id,n\n1,\"A\n2,B\n3,\"C\" c\n", "opens in line 2 closes in line 4", 0),
        (b"id,n\n1,\"5\\\"\"\n2,B\n3,\"6\\\"\"\n", "opens in line 2", 0),
        (b"id\tn\n1\t\"A\n2\t6\"\n", "a tab and a line end", 0),
        (b"\x1f\x8b\x08\0", "gzip", 0),
        (b"PK\x03\x04", "save it as CSV", 0),
    ];
    for (table, words, lines) in tables {
        let output = column(&desk, table, "id").fails(2, &[words]);
        assert_eq!(output.lines().count(), lines, "{words}");
    }
    let late = format!("n,id\n{}id,m\n5,6\n", "1,2\n".repeat(200));
    column(&desk, late, "id").fails(2, &["line 1 and line 202"]);
}

#[test]
fn another_separator_makes_no_header_of_a_row_or_a_title() {
    let desk = Desk::local();
    let expected = list(&desk, "a@x.org\nb@x.org\n");
    let rows = "Ann Roy,a@x.org,sms;mail;post;tel\nBob Li,b@x.org,sms;post;tel;fax\n";
    for table in [
        &format!("n,mail,by\n{rows}"),
        "mail, post, tel\nn;mail\nA;a@x.org\nB;b@x.org\n",
        "n,mail,z\nA,a@x.org,\"x\nsms;mail;post;tel\ny;z\"\nB,b@x.org,\n",
    ] {
        assert_eq!(column(&desk, table, "mail").ok(), expected, "{table:?}");
    }
    for table in [
        &format!("n,address,by\n{rows}"),
        "mail, March\nn;mail\nRoy, A;a@x.org\n",
    ] {
        assert_eq!(
            column(&desk, table, "mail").fails(2, &["line 1 and line 2"]),
            ""
        );
    }
}

#[test]
fn pasted_files_are_read_at_any_size() {
    let desk = Desk::local();
    for (files, rows) in [(3, 42), (3, 43), (3, 50), (3, 200), (140, 3)] {
        let row = |id: &str| format!("{}{id}\r\n", "x\r\t".repeat(files - 1));
        let table = row("id") + &row("7").repeat(rows);
        let expected = list(&desk, &"7\n".repeat(rows));
        for table in [&table, table.trim_end_matches('\n')] {
            assert_eq!(column(&desk, table, "id").ok(), expected, "{files} {rows}");
        }
    }
}

#[test]
fn an_unclear_row_fails_alone() {
    let desk = Desk::local();
    for (row, words) in [
        ("Doe, Jane,7,", "more cells than the header"),
        ("Jane", "ends before the column"),
        ("Jane,\"7\"b,x", "closing quote"),
        ("\"Jane,7,\"x,y\"", "closing quote"),
    ] {
        let output =
            column(&desk, format!("n,id,z\n{row}\nB,8,\n"), "id").fails(1, &["line 2", words]);
        assert_eq!(
            unmarked(&output),
            format!("failed:line-2\n{}\n", list(&desk, "8"))
        );
    }
}

#[test]
fn a_table_is_not_taken_for_a_list() {
    let desk = Desk::local();
    desk.write("quoted", "\"id\"\n\"7\"\n");
    assert_eq!(
        desk.run("hash --lines quoted").fails(2, &["--csv-column"]),
        ""
    );
    assert_eq!(
        desk.ok("hash --lines quoted --any-bytes").lines().count(),
        2
    );
    desk.write("t.csv", "n,id\n1,7\n");
    desk.run("hash --lines t.csv")
        .fails(0, &["without --csv-column"]);
    desk.run("match offer t.csv --state s --out o")
        .fails(2, &["n,id", "--csv-column"]);
}
