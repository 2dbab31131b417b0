//! XMSS, and HPKE with X-Wing.

use crate::desk::{Desk, hex};

#[test]
fn a_stored_xmss_key_signs_and_anyone_verifies() {
    let (desk, anyone) = (Desk::served(&["--allow-xmss-signing"]), Desk::local());
    let algorithm = "--algorithm xmssmt-sha2-60-12-256";
    let left = "version 1: signatures left: 1152921504606846976";
    assert!(
        desk.ok(&format!("keys create firmware {algorithm}"))
            .ends_with(left)
    );
    desk.write("image", "bytes");
    anyone.write("image.sig", desk.ok("sign --key firmware image"));
    assert!(desk.ok("keys show firmware").ends_with("6975"));

    anyone.write("key.pub", desk.ok("pubkey --key firmware"));
    let verify = format!("verify {algorithm} --public-key-file key.pub -s image.sig image");
    anyone.write("image", "bytes");
    assert_eq!(anyone.ok(&verify), "valid");
    anyone.write("image", "other bytes");
    anyone.run(&verify).fails(1, &["invalid"]);
    anyone
        .run(&format!("keygen {algorithm} --out key"))
        .fails(2, &["create a stored key"]);
}

#[test]
fn x_wing_opens_with_a_file_or_a_stored_key_and_has_no_sender() {
    let desk = Desk::served(&[]);
    desk.keygen("to", "hpke-x-wing");
    desk.ok("keys import inbox to.key -a hpke-x-wing");
    desk.write("plain", "hello");
    for to in ["--key inbox", "-a hpke-x-wing --public-key-file to.pub"] {
        desk.write("sealed", desk.ok(&format!("hpke seal {to} plain")));
        for key in ["--key inbox", "-a hpke-x-wing --key-file to.key"] {
            assert_eq!(desk.ok(&format!("hpke open {key} sealed")), hex("hello"));
        }
    }
    for command in [
        "hpke seal --key inbox --sender-key inbox plain",
        "hpke open --key inbox --sender-public-key-file to.pub sealed",
    ] {
        desk.run(command)
            .fails(2, &["hpke-x-wing has no authenticated mode"]);
    }
}
