//! Which slots a listener has, and which of them holds a set.

use crate::ir::{self, Chain, HostKey, Hostname, Level, Name, Phase, Socket, content_hash};

/// The one slot that all listeners share.
pub const GATEWAY: &str = "gateway";
pub const GATEWAY_PHASES: Phases = &[Phase::Protection(Level::Gateway)];
pub const LIMIT_PHASES: Phases = &[Phase::RateLimit];

const SHAPING_PHASES: Phases = &[Phase::BeforeRouting, Phase::Errors, Phase::Shaping];
const BELOW_GATEWAY: Phases = &[
    Phase::Protection(Level::ListenerSet),
    Phase::Protection(Level::Listener),
    Phase::Protection(Level::Route),
    Phase::Protection(Level::Rule),
    Phase::Rewriting,
];
const ROUTE_SLOTS: u64 = 16;

/// The phases whose sets a slot holds, in order.
pub type Phases = &'static [Phase];

/// A slot costs a proxy about 10 KiB even when empty. So a listener for one hostname, of which
/// there may be thousands, has few, and one that many tenants can share has many.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    listener: &'a HostKey,
    is_wide: bool,
    /// How many slots hold one rate limit each.
    pub sole_limits: usize,
    /// The other limits are in groups by namespace, and a group is spread over some slots.
    limit_groups: usize,
    slots_per_group: usize,
}

/// The port and server name of each HTTP connection manager on a socket.
pub fn listeners(socket: Socket, listener: &ir::Listener) -> Vec<HostKey> {
    let key = |hostname| HostKey { port: socket.port, hostname };
    match listener {
        ir::Listener::Http(_) => vec![key(Hostname::any())],
        ir::Listener::Tls(chains) | ir::Listener::Quic(chains) => {
            let https = chains.iter().filter(|(_, chain)| matches!(chain, Chain::Https(_)));
            https.map(|(name, _)| key(name.clone())).collect()
        }
        ir::Listener::Tcp { .. } | ir::Listener::Udp { .. } => Vec::new(),
    }
}

/// Whether a slot is one of the several that hold the sets of routes.
pub fn is_route_slot(name: &str) -> bool {
    name.rsplit_once('/').is_some_and(|(_, label)| label.starts_with("route-"))
}

impl<'a> Layout<'a> {
    pub fn of(listener: &'a HostKey) -> Self {
        let is_wide = !listener.hostname.is_exact();
        let (sole_limits, limit_groups) = if is_wide { (16, 8) } else { (4, 1) };
        let slots_per_group = if listener.hostname.is_any() { 16 } else { 1 };
        Self { listener, is_wide, sole_limits, limit_groups, slots_per_group }
    }

    fn name(self, label: impl std::fmt::Display) -> Name {
        format!("{}/{}/{label}", self.listener.port, self.listener.hostname).into()
    }

    /// The slot that holds a filter set. Rate limits are placed apart.
    pub fn slot(self, phase: Phase, set: &str) -> Name {
        match phase {
            Phase::BeforeRouting | Phase::Errors | Phase::Shaping | Phase::RateLimit => {
                self.shaping_slot()
            }
            Phase::Protection(Level::Gateway) => GATEWAY.into(),
            Phase::Protection(_) | Phase::Rewriting if !self.is_wide => self.name("protection"),
            Phase::Protection(Level::ListenerSet | Level::Listener) => self.name("listener"),
            Phase::Protection(Level::Route) => self.route_slot(content_hash(&set) % ROUTE_SLOTS),
            Phase::Protection(Level::Rule) | Phase::Rewriting => self.name("rule"),
        }
    }

    fn route_slot(self, index: u64) -> Name {
        self.name(format_args!("route-{index}"))
    }

    /// It also says which limits have a slot to themselves.
    pub fn shaping_slot(self) -> Name {
        self.name("shaping")
    }

    pub fn limit_slots(self) -> usize {
        self.sole_limits + self.limit_groups * self.slots_per_group
    }

    pub fn limit_slot(self, index: usize) -> Name {
        self.name(format_args!("limit-{index}"))
    }

    /// The group is by namespace, as a tenant could choose a policy's name to pick a slot.
    pub fn shared_limit_index(self, limit: &str) -> usize {
        let (namespace, _) = limit.split_once('/').unwrap_or_default();
        let group = content_hash(&namespace) as usize % self.limit_groups;
        let slot = content_hash(&limit) as usize % self.slots_per_group;
        self.sole_limits + group * self.slots_per_group + slot
    }

    /// The slots for protection below the Gateway's, in the order in which they run.
    pub fn protection_slots(self) -> Vec<(Name, Phases)> {
        if !self.is_wide {
            return vec![(self.name("protection"), BELOW_GATEWAY)];
        }
        let mut slots = vec![(self.name("listener"), &BELOW_GATEWAY[..2])];
        slots.extend((0..ROUTE_SLOTS).map(|index| (self.route_slot(index), &BELOW_GATEWAY[2..3])));
        slots.push((self.name("rule"), &BELOW_GATEWAY[3..]));
        slots
    }

    /// The slots that belong to this listener alone.
    pub fn own_slots(self) -> Vec<(Name, Phases)> {
        let mut slots = self.protection_slots();
        slots.push((self.shaping_slot(), SHAPING_PHASES));
        slots.extend((0..self.limit_slots()).map(|index| (self.limit_slot(index), LIMIT_PHASES)));
        slots
    }
}
