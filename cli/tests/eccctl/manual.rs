//! The commands in the manual.

use crate::desk::{Desk, Ran};

/// A page's blocks of code in this language, end to end.
pub fn page_blocks(page: &str, language: &str) -> String {
    let page = format!("{}/../docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(page).unwrap();
    let blocks = page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// Each `text` block holds what the `sh` blocks before it print. The test server stands in for the
/// `bash` blocks, which build, start and stop eccd.
#[track_caller]
fn check_commands(page: &str) {
    let desk = Desk::served(&[]);
    let script = page_blocks(page, "sh");
    let ran = Ran::of(
        desk.script("bash")
            .args(["-euo", "pipefail", "-c", &script]),
    );
    assert_eq!(ran.ok() + "\n", page_blocks(page, "text"));
}

#[test]
#[ignore = "needs bash"]
fn getting_started_prints_what_it_says() {
    check_commands("getting-started.md");
}

#[test]
#[ignore = "needs bash"]
fn private_matching_prints_what_it_says() {
    check_commands("private-matching.md");
}
