//! The bot's end of the stream. It has a thread of its own, so that a slow decision holds up
//! neither pings nor the news that the referee has gone.

use std::error::Error;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{process, thread, time::Duration};

use tokio::sync::{mpsc, oneshot};
use tokio_stream::{StreamExt, wrappers::UnboundedReceiverStream};
use tonic::{Code, Status, transport::Endpoint};

use crate::endpoint::endpoint;
use crate::wire::referee_service_client::RefereeServiceClient;
use crate::wire::{self, play_request, play_response};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
// How long a decision may go on once nobody is left to hear its answer.
const EXIT_GRACE: Duration = Duration::from_millis(500);

pub(crate) enum Event {
    Welcome(wire::Welcome),
    Batch(wire::Batch, Outbox),
    Exit(i32),
}

/// A message, and whom to tell once it has been written.
type Outgoing = (play_request::Body, Option<oneshot::Sender<()>>);

/// Leads to one stream, so that an answer to an old batch never reaches a later stream.
pub(crate) struct Outbox(mpsc::UnboundedSender<Outgoing>);

impl Outbox {
    /// While decisions are still `open`, each reply is written before the next is worked on.
    pub fn send_all(&self, mut replies: impl Iterator<Item = wire::Reply>, mut open: usize) {
        while !self.0.is_closed()
            && let Some(reply) = replies.next()
        {
            open -= reply.answers.len();
            let (written, wait) = (open > 0).then(oneshot::channel).unzip();
            // Both fail only if the stream has ended, which the next event will say.
            let _ = self.0.send((play_request::Body::Reply(reply), written));
            let _ = wait.map(oneshot::Receiver::blocking_recv);
        }
    }
}

/// Dial the referee, and pass on what it says.
pub(crate) fn start(address: String, hello: wire::Hello) -> Receiver<Event> {
    let (events, inbox) = channel();
    let mut client = Client {
        address,
        hello,
        events,
        reconnect: None,
        pause: FIRST_PAUSE,
    };
    thread::spawn(move || {
        let outcome = client.play().inspect_err(|problem| eprintln!("{problem}"));
        let status = outcome.is_err().into();
        let _ = client.events.send(Event::Exit(status));
        thread::sleep(EXIT_GRACE);
        process::exit(status);
    });
    inbox
}

struct Client {
    address: String,
    hello: wire::Hello,
    events: Sender<Event>,
    /// `None` until the first welcome.
    reconnect: Option<bool>,
    pause: Duration,
}

impl Client {
    /// Play one stream, or one after another if the welcome says to reconnect.
    fn play(&mut self) -> Result<(), String> {
        let endpoint = endpoint(&self.address)?;
        loop {
            let outcome = self.play_in_new_runtime(&endpoint);
            let reconnect = self.reconnect == Some(true);
            if let Err(status) = outcome {
                let what = self.reconnect.map_or("Could not join", |_| "Lost");
                let problem = format!("{what} the referee at {}: {}", self.address, why(&status));
                let is_final = [Code::Unauthenticated, Code::FailedPrecondition];
                if !reconnect || is_final.contains(&status.code()) {
                    return Err(problem);
                }
                if self.pause == FIRST_PAUSE {
                    eprintln!("{problem}; dialling again");
                }
            }
            if !reconnect {
                return Ok(());
            }
            thread::sleep(self.pause);
            self.pause = LONGEST_PAUSE.min(2 * self.pause);
        }
    }

    /// The runtime's end closes the connection and releases whoever waits on its outbox.
    fn play_in_new_runtime(&mut self, endpoint: &Endpoint) -> Result<(), Status> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build()?;
        runtime.block_on(self.play_stream(endpoint))
    }

    async fn play_stream(&mut self, endpoint: &Endpoint) -> Result<(), Status> {
        let channel = endpoint.connect().await;
        let channel = channel.map_err(|error| Status::unavailable(root_cause(&error)))?;
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let _ = outbox.send((play_request::Body::Hello(self.hello.clone()), None));
        let requests = UnboundedReceiverStream::new(outgoing).map(request);
        let response = RefereeServiceClient::new(channel).play(requests).await?;
        let mut stream = response.into_inner();
        while let Some(message) = stream.message().await? {
            let event = match message.body {
                Some(play_response::Body::Welcome(welcome)) => {
                    (self.reconnect, self.pause) = (Some(welcome.reconnect), FIRST_PAUSE);
                    Event::Welcome(welcome)
                }
                Some(play_response::Body::Batch(batch)) => {
                    Event::Batch(batch, Outbox(outbox.clone()))
                }
                None => continue,
            };
            let _ = self.events.send(event);
        }
        Ok(())
    }
}

fn request((body, written): Outgoing) -> wire::PlayRequest {
    if let Some(written) = written {
        // The runtime has one thread, so yielding lets the connection's task write first.
        tokio::spawn(async move {
            tokio::task::yield_now().await;
            let _ = written.send(());
        });
    }
    wire::PlayRequest { body: Some(body) }
}

fn why(status: &Status) -> String {
    match status.source() {
        Some(error) => root_cause(error),
        None if status.message().is_empty() => status.code().to_string(),
        None => status.message().to_owned(),
    }
}

/// The outer layers say no more than "transport error".
fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
