//! Scopes, and how KMS's keys and aliases stand to eccd's own.

use eccd_testing::TestServer;
use serde_json::{Value, json};

use super::support::{Kms, signing};
use crate::client::Client;
use crate::program::Home;

const DENIED: &str = "AccessDeniedException";
const WRONG_STATE: &str = "KMSInvalidStateException";

async fn start() -> (TestServer, Client) {
    let server = TestServer::start(&[]).await;
    let token = Some(server.admin_token().into());
    let url = server.url();
    (server, Client { url, token })
}

fn alias(name: &str, target: &str) -> Value {
    json!({"AliasName": format!("alias/{name}"), "TargetKeyId": target})
}

fn key(id: &str) -> Value {
    json!({"KeyId": id})
}

async fn listed(kms: &Kms, operation: &str, field: &str) -> Vec<String> {
    let (mut found, mut request) = (Vec::new(), json!({"Limit": 1}));
    loop {
        let page = kms.ok(operation, request.clone()).await;
        let entries = page[&operation["List".len()..]].as_array().unwrap();
        found.extend(
            entries
                .iter()
                .map(|entry| entry[field].as_str().unwrap().to_owned()),
        );
        if page["Truncated"] == false {
            return found;
        }
        request["Marker"] = page["NextMarker"].clone();
    }
}

#[tokio::test]
async fn a_team_reaches_only_its_own_keys_and_aliases() {
    let (_server, admin) = start().await;
    let [red, blue, root] = [
        Kms::manager(&admin, "red", "red-*").await,
        Kms::manager(&admin, "blue", "blue-*").await,
        Kms::manager(&admin, "root", "*").await,
    ];
    let (reds, blues) = (red.create_key().await, blue.create_key().await);
    let names = admin.get("/v1/keys").await;
    assert!(
        names["keys"][1]["name"]
            .as_str()
            .unwrap()
            .starts_with("red-kms-")
    );
    red.ok("CreateAlias", alias("red-app/1", &reds)).await;
    root.ok("CreateAlias", alias("blue-borrowed", &reds)).await;
    root.ok("CreateAlias", alias("red-lent", &blues)).await;

    for (operation, body) in [
        ("Sign", signing(&reds)),
        ("Sign", signing("alias/red-app/1")),
        ("Sign", signing("alias/red-missing")),
        ("Sign", signing("alias/blue-borrowed")),
        ("Sign", signing("alias/red-lent")),
        ("DescribeKey", key("alias/blue-borrowed")),
        ("GetPublicKey", key(&reds)),
        ("DisableKey", key(&reds)),
        ("ScheduleKeyDeletion", key(&reds)),
        ("ListAliases", key(&reds)),
        ("CreateAlias", alias("red-new", &blues)),
        ("CreateAlias", alias("blue-new", &reds)),
        ("UpdateAlias", alias("red-app/1", &blues)),
        ("UpdateAlias", alias("red-lent", &blues)),
        ("UpdateAlias", alias("blue-borrowed", &blues)),
        ("DeleteAlias", json!({"AliasName": "alias/red-app/1"})),
        ("DeleteAlias", json!({"AliasName": "alias/blue-borrowed"})),
    ] {
        let reply = blue.send(operation, body.clone()).await;
        assert_eq!(reply.json()["__type"], DENIED, "{operation} {body}");
        assert!(!reply.body.contains("red-kms"));
    }
    assert_eq!(listed(&blue, "ListKeys", "KeyId").await, [&*blues]);
    assert_eq!(
        listed(&red, "ListAliases", "AliasName").await,
        ["alias/red-app/1"]
    );
    assert_eq!(
        listed(&root, "ListAliases", "TargetKeyId").await,
        [&*reds, &reds, &blues]
    );

    let signer = Kms::new(
        &admin,
        json!({"name": "signer", "keys": ["red-*"], "jobs": ["sign"]}),
    )
    .await;
    let mut claim = signing("alias/red-app/1");
    claim["Signature"] = signer.ok("Sign", claim.clone()).await["Signature"].take();
    red.ok("Verify", claim.clone()).await;
    for (operation, body) in [
        ("Verify", claim),
        ("CreateKey", json!({})),
        ("DisableKey", key(&reds)),
        ("CreateAlias", alias("red-new", &reds)),
    ] {
        assert_eq!(signer.verdict(operation, body).await, DENIED, "{operation}");
    }
    let keeper = Kms::new(
        &admin,
        json!({"name": "keeper", "manage": ["only"], "keys": [], "jobs": ["*"]}),
    )
    .await;
    let only = keeper.create_key().await;
    assert_eq!(keeper.id_of("alias/only").await, only);
    assert_eq!(keeper.verdict("Sign", signing(&only)).await, DENIED);
    let spec = json!({"KeySpec": "ECC_NIST_P256", "KeyUsage": "SIGN_VERIFY"});
    assert_eq!(
        keeper.verdict("CreateKey", spec).await,
        "LimitExceededException"
    );
}

#[tokio::test]
async fn an_id_names_one_version_for_ever_and_a_name_the_current_one() {
    let (_server, admin) = start().await;
    let kms = Kms::manager(&admin, "app", "*").await;
    admin.create_key("j", "x25519").await;
    admin.create_key("k", "ed25519").await;
    let (first, signed) = (kms.id_of("alias/k").await, admin.sign("k").await);
    admin.change("k", "rotate", json!({})).await;
    let second = kms.id_of("alias/k").await;
    assert_eq!(
        kms.ok("Sign", signing(&first)).await["Signature"],
        signed["signature"]
    );
    let mut claim = signing(&second);
    claim["Signature"] = signed["signature"].clone();
    assert_eq!(
        kms.verdict("Verify", claim).await,
        "KMSInvalidSignatureException"
    );
    assert_eq!(listed(&kms, "ListKeys", "KeyId").await, [&*first, &second]);
    assert!(
        kms.send("DescribeKey", key(&first))
            .await
            .headers
            .contains("eccd-key: k:1\r\n")
    );
    assert_eq!(
        kms.verdict("DescribeKey", key("alias/j")).await,
        "UnsupportedOperationException"
    );

    // Neither a key nor an alias takes a name from the other.
    assert_eq!(
        kms.verdict("CreateAlias", alias("k", &first)).await,
        "AlreadyExistsException"
    );
    assert_eq!(
        kms.verdict("UpdateAlias", alias("k", &first)).await,
        "UnsupportedOperationException"
    );
    kms.ok("CreateAlias", alias("later", &first)).await;
    admin.create_key("later", "ed25519").await;
    assert_eq!(kms.id_of("alias/later").await, first);
    kms.ok("UpdateAlias", alias("later", &second)).await;
    assert_eq!(kms.id_of("alias/later").await, second);

    admin.ok("DELETE /v1/keys/k", Value::Null).await;
    admin.create_key("k", "ed25519").await;
    assert_eq!(
        kms.verdict("Sign", signing(&second)).await,
        "NotFoundException"
    );
    assert!(listed(&kms, "ListAliases", "AliasName").await.is_empty());
}

#[tokio::test]
async fn a_scheduled_deletion_is_recorded_and_gives_way_to_protection() {
    let home = Home::new(&[]);
    let mut server = home.start();
    let admin = server.admin.clone();
    let kms = Kms::manager(&admin, "app", "*").await;
    admin.create_key("k", "ed25519").await;
    let first = kms.id_of("alias/k").await;
    let due = kms.ok("ScheduleKeyDeletion", key(&first)).await["DeletionDate"].take();
    let record = server.record("action", "schedule_deletion");
    let recorded = ["caller", "name", "version", "deletes_at"].map(|field| record[field].clone());
    assert_eq!(json!(recorded), json!(["token:app", "k", 1, due]));
    assert_eq!(admin.sign_verdict("k").await, "400 KEY_DISABLED");
    let shown = admin.get("/v1/keys/k").await["versions"][0]["deletes_at"].take();
    let shown: eccd_proto::Timestamp = shown.as_str().unwrap().parse().unwrap();
    assert_eq!(due, shown.seconds);
    admin.change("k", "restore", json!({"version": 1})).await;
    assert_eq!(kms.describe(&first).await["KeyState"], "Enabled");

    kms.ok("ScheduleKeyDeletion", key(&first)).await;
    admin
        .change("k", "config", json!({"protected": true}))
        .await;
    assert_eq!(kms.describe(&first).await["KeyState"], "Disabled");
    assert_eq!(
        kms.verdict("ScheduleKeyDeletion", key(&first)).await,
        WRONG_STATE
    );
    admin
        .change("k", "config", json!({"protected": false}))
        .await;

    admin.change("k", "rotate", json!({})).await;
    let second = kms.id_of("alias/k").await;
    assert_eq!(
        kms.verdict("ScheduleKeyDeletion", key(&second)).await,
        WRONG_STATE
    );
    for id in [first, second] {
        kms.ok("ScheduleKeyDeletion", key(&id)).await;
    }
}

#[tokio::test]
async fn records_name_the_action_and_the_version() {
    let home = Home::new(&[]);
    let mut server = home.start();
    let admin = server.admin.clone();
    let red = Kms::manager(&admin, "red", "red-*").await;
    let blue = Kms::manager(&admin, "blue", "blue-*").await;
    admin.create_key("red-k", "ed25519").await;
    let id = red.id_of("alias/red-k").await;
    red.ok("CreateAlias", alias("red-a", &id)).await;
    let gone = json!({"AliasName": "alias/red-a"});
    for (kms, operation, body, action, code) in [
        (
            &blue,
            "ScheduleKeyDeletion",
            key(&id),
            "schedule_deletion",
            "PERMISSION_DENIED",
        ),
        (
            &blue,
            "UpdateAlias",
            alias("blue-a", &id),
            "update_alias",
            "PERMISSION_DENIED",
        ),
        (&red, "DeleteAlias", gone, "delete_alias", "OK"),
    ] {
        kms.send(operation, body).await;
        let record = server.record("action", action);
        let recorded = ["name", "version", "code"].map(|field| record[field].clone());
        assert_eq!(json!(recorded), json!(["red-k", 1, code]));
    }
    red.ok("ListKeys", json!({})).await;
    assert_eq!(server.record("action", "list_keys")["caller"], "token:red");
}

#[tokio::test]
async fn a_new_key_is_named_so_that_its_token_can_use_it() {
    let (_server, admin) = start().await;
    for (name, manage, keys) in [
        ("a", "v-*-sig", "v-prod-*"),
        ("b", "*-x-*", "*-y-*z"),
        ("c", "*", "one"),
    ] {
        let token = json!({"name": name, "manage": [manage], "keys": [keys], "jobs": ["*"]});
        let kms = Kms::new(&admin, token).await;
        kms.ok("Sign", signing(&kms.create_key().await)).await;
    }
}
