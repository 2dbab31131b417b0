//! The Rust client against a real server.

use eccd_proto::client::{Batcher, Client, Code, Error, Options};
use eccd_proto::v1::HashRequest;
use eccd_testing::TestServer;
use sha2::{Digest, Sha256};

async fn hash(batcher: &Batcher, algorithm: &str, message: &str) -> Result<Vec<u8>, Error> {
    let request = HashRequest {
        algorithm: algorithm.into(),
        message: Some(message.into()),
    };
    Ok(batcher.call(request).await?.digest)
}

#[tokio::test(flavor = "multi_thread")]
async fn each_of_many_callers_gets_its_own_answer_or_error() {
    let server = TestServer::start(&["--max-batch-jobs", "16", "--max-body-bytes", "2000"]).await;
    let batcher = Client::new(&server.url(), &Options::default())
        .unwrap()
        .batcher();
    let mut callers = tokio::task::JoinSet::new();
    for caller in 0..100 {
        let batcher = batcher.clone();
        callers.spawn(async move {
            for call in 0..10 {
                let message = format!("{caller} {call}");
                let code = async |algorithm, message| {
                    hash(&batcher, algorithm, message).await.unwrap_err().code
                };
                match (caller + call) % 20 {
                    0 => assert_eq!(code("md5", &message).await, Code::InvalidArgument),
                    1 => assert_eq!(
                        code("sha256", &message.repeat(1000)).await,
                        Code::OutOfRange
                    ),
                    _ => assert_eq!(
                        hash(&batcher, "sha256", &message).await.unwrap(),
                        Sha256::digest(&message)[..]
                    ),
                }
            }
        });
    }
    callers.join_all().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batcher_moves_on_after_its_stream_is_ended() {
    let server = TestServer::start(&[]).await;
    let admin = Client::new(
        &server.url(),
        &Options::default().token(server.admin_token()),
    )
    .unwrap();
    let request = eccd_proto::v1::CreateTokenRequest {
        name: "t".into(),
        jobs: vec!["*".into()],
        ..Default::default()
    };
    let token = admin
        .admin()
        .create_token(request)
        .await
        .unwrap()
        .into_inner()
        .token
        .unwrap();
    let batcher = Client::new(&server.url(), &Options::default().token(&token))
        .unwrap()
        .batcher();
    hash(&batcher, "sha256", "").await.unwrap();

    let request = eccd_proto::v1::DeleteTokenRequest { name: "t".into() };
    admin.admin().delete_token(request).await.unwrap();
    // The first refusal ends the open stream, and the second comes from a new one.
    for _ in 0..2 {
        assert_eq!(
            hash(&batcher, "sha256", "").await.unwrap_err().reason,
            "INVALID_TOKEN"
        );
    }
}
