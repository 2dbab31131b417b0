//! Bulk requests of several senders, pipelined on one `BulkStream`.

use std::collections::VecDeque;
use std::pin::pin;

use eccd_proto::client::{Client, Code, Error};
use eccd_proto::v1::{BulkRequest, BulkResponse};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::{mpsc, oneshot};

type Call = (BulkRequest, oneshot::Sender<Result<BulkResponse, Error>>);

#[derive(Clone)]
pub struct Pipe(mpsc::UnboundedSender<Call>);

fn ended() -> Error {
    Error {
        code: Code::Unavailable,
        reason: Error::CONNECTION_FAILED.into(),
        message: "the stream ended".into(),
    }
}

impl Pipe {
    pub fn new(client: Client) -> Self {
        let (pipe, mut calls) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(first) = calls.recv().await {
                serve_stream(&client, first, &mut calls).await;
            }
        });
        Self(pipe)
    }

    pub async fn send(&self, request: BulkRequest) -> Result<BulkResponse, Error> {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send((request, reply));
        answer.await.unwrap_or_else(|_| Err(ended()))
    }
}

/// Until the stream or the senders end.
async fn serve_stream(client: &Client, first: Call, calls: &mut mpsc::UnboundedReceiver<Call>) {
    let (requests, mut outgoing) = mpsc::unbounded_channel();
    let outgoing = stream::poll_fn(move |context| outgoing.poll_recv(context));
    let opened = async {
        client
            .ecc()
            .bulk_stream(outgoing)
            .await
            .map(|open| open.into_inner())
    };
    let mut answers = pin!(stream::once(opened).try_flatten());
    let (mut waiting, mut next) = (VecDeque::new(), Some(first));
    let error = loop {
        if let Some((request, reply)) = next.take() {
            waiting.push_back(reply);
            // If this fails, `answers` is about to say why.
            let _ = requests.send(request);
        }
        tokio::select! {
            call = calls.recv() => match call {
                Some(call) => next = Some(call),
                None => return,
            },
            answer = answers.next() => match answer {
                Some(Ok(answer)) => match waiting.pop_front() {
                    Some(reply) => drop(reply.send(Ok(answer))),
                    None => return,
                },
                Some(Err(status)) => break Error::from(status),
                None => break ended(),
            },
        }
    };
    for reply in waiting {
        let _ = reply.send(Err(error.clone()));
    }
}
