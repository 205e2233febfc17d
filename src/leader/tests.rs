//! Elections on a paused clock, against a Lease in memory whose requests can fail.

use std::convert::Infallible;
use std::sync::Mutex;

use http::{Method, Request, Response};
use kube::client::Body;
use serde_json::{Value, json};

use super::lease::LEASE_SECONDS;
use super::*;

const LEASE_DURATION: Duration = Duration::from_secs(LEASE_SECONDS as u64);
const SECOND: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
struct Store(Arc<Mutex<Option<Value>>>);

impl Store {
    fn answer(&self, method: &Method, body: &[u8]) -> (u16, Value) {
        let refuse = |code, reason| (code, json!({ "code": code, "reason": reason }));
        let version = |lease: &Value| lease["metadata"]["resourceVersion"].clone();
        let mut stored = self.0.lock().unwrap();
        if method == Method::GET {
            return stored.clone().map_or(refuse(404, "NotFound"), |lease| (200, lease));
        }
        let mut lease: Value = serde_json::from_slice(body).unwrap();
        if stored.as_ref().map_or(Value::Null, version) != version(&lease) {
            return refuse(409, "Conflict");
        }
        lease["metadata"]["resourceVersion"] = fastrand::u64(..).to_string().into();
        (200, stored.insert(lease).clone())
    }
}

#[derive(Clone, Copy)]
enum Link {
    Up,
    Failing,
    Silent,
}

struct Replica {
    elector: Elector,
    link: watch::Sender<Link>,
    metrics: Metrics,
}

fn address(number: u8) -> IpAddr {
    [127, 0, 0, number].into()
}

impl Replica {
    fn start(store: &Store, number: u8) -> Self {
        let (link, state) = watch::channel(Link::Up);
        let store = store.clone();
        let service = tower::service_fn(move |request: Request<Body>| {
            let (store, link) = (store.clone(), *state.borrow());
            async move {
                let (head, body) = request.into_parts();
                // The delay lets contenders read the same version before either writes.
                sleep(Duration::from_millis(10)).await;
                let (code, answer) = match link {
                    Link::Up => store.answer(&head.method, &body.collect_bytes().await.unwrap()),
                    Link::Failing => (500, json!({ "code": 500 })),
                    Link::Silent => std::future::pending().await,
                };
                let body = Body::from(answer.to_string().into_bytes());
                Ok::<_, Infallible>(Response::builder().status(code).body(body).unwrap())
            }
        });
        let (metrics, options) =
            (Metrics::default(), Options { advertise_address: address(number) });
        let elector = Elector::new(kube::Client::new(service, "ns"), "ns", options, &metrics);
        tokio::spawn(elector.clone().run());
        Self { elector, link, metrics }
    }

    fn role(&self) -> Role {
        self.elector.leadership().borrow().clone()
    }

    async fn becomes(&self, role: Role) -> Instant {
        let mut leadership = self.elector.leadership();
        timeout(60 * SECOND, leadership.wait_for(|now| *now == role)).await.unwrap().unwrap();
        Instant::now()
    }

    async fn keeps_its_role(&self, time: Duration) {
        assert!(timeout(time, self.elector.leadership().changed()).await.is_err());
    }
}

async fn leader_and_follower(store: &Store) -> (Replica, Replica) {
    let leader = Replica::start(store, 1);
    leader.becomes(Role::Leader).await;
    let follower = Replica::start(store, 2);
    follower.becomes(Role::Follower(Some(address(1)))).await;
    (leader, follower)
}

#[tokio::test(start_paused = true)]
async fn one_of_many_contenders_wins_and_the_rest_learn_its_address() {
    for existing in [None, Some(json!({ "metadata": { "resourceVersion": "1" }, "spec": {} }))] {
        let store = Store(Arc::new(Mutex::new(existing)));
        let replicas = Vec::from_iter((0..5).map(|number| Replica::start(&store, number)));
        sleep(SECOND).await;
        let winner = replicas.iter().position(|replica| replica.role() == Role::Leader).unwrap();
        replicas[winner].keeps_its_role(4 * LEASE_DURATION).await;
        for (number, replica) in replicas.iter().enumerate() {
            let follows = replica.role() == Role::Follower(Some(address(winner as u8)));
            assert_eq!(follows, number != winner);
            assert_eq!(replica.metrics.encode().contains("gatewright_leader 1"), number == winner);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_is_cut_off_stops_well_before_another_starts_and_later_follows() {
    for fault in [Link::Failing, Link::Silent] {
        let (old, new) = leader_and_follower(&Store::default()).await;
        old.link.send_replace(fault);
        let (stopped, started) =
            tokio::join!(old.becomes(Role::Follower(None)), new.becomes(Role::Leader));
        assert!(started >= stopped + (LEASE_DURATION - RENEW_DEADLINE));
        old.link.send_replace(Link::Up);
        old.becomes(Role::Follower(Some(address(2)))).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_short_outage_does_not_unseat_the_leader() {
    let (leader, _follower) = leader_and_follower(&Store::default()).await;
    leader.link.send_replace(Link::Silent);
    leader.keeps_its_role(4 * SECOND).await;
    leader.link.send_replace(Link::Up);
    leader.keeps_its_role(2 * LEASE_DURATION).await;
}

#[tokio::test(start_paused = true)]
async fn a_resignation_hands_over_within_a_second_and_for_good() {
    let (old, new) = leader_and_follower(&Store::default()).await;
    let resigned = Instant::now();
    old.elector.resign().await;
    assert_eq!(old.role(), Role::Follower(None));
    assert!(new.becomes(Role::Leader).await - resigned <= SECOND);
    new.elector.resign().await;
    old.keeps_its_role(2 * LEASE_DURATION).await;
}

#[tokio::test(start_paused = true)]
async fn a_follower_that_resigns_leaves_the_lease_alone() {
    let store = Store::default();
    let (_leader, follower) = leader_and_follower(&store).await;
    follower.elector.resign().await;
    assert!(store.0.lock().unwrap().as_ref().unwrap()["spec"]["holderIdentity"].is_string());
}

#[tokio::test(start_paused = true)]
async fn deleting_the_lease_does_not_make_a_second_leader() {
    let store = Store::default();
    let (leader, follower) = leader_and_follower(&store).await;
    store.0.lock().unwrap().take();
    follower.keeps_its_role(2 * LEASE_DURATION).await;
    assert_eq!(leader.role(), Role::Leader);
}

#[tokio::test(start_paused = true)]
async fn the_times_in_the_lease_are_not_trusted() {
    for renewed in ["2001-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z"] {
        let spec =
            json!({ "holderIdentity": "x", "leaseDurationSeconds": 20, "renewTime": renewed });
        let lease = json!({ "metadata": { "resourceVersion": "1" }, "spec": spec });
        let start = Instant::now();
        let replica = Replica::start(&Store(Arc::new(Mutex::new(Some(lease)))), 1);
        assert_eq!((replica.becomes(Role::Leader).await - start).as_secs(), 20);
    }
}
