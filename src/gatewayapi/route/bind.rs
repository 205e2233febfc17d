//! Puts a route's rules wherever they serve, and reports on each of its parents.

use std::cell::{Cell, RefCell};
use std::{rc::Rc, sync::Arc};

use super::admit::{self, Decision};
use super::attach::{self, Attachment, Link};
use super::remains::{self, Closed};
use super::{Compiled, Payload, contest, http, speaks_http};
use crate::api::{Key, Kind, Meta, Object, ObjectId, route::Route};
use crate::gatewayapi::assemble::{budget::Limits, fallback};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::fault::{Fault, INVALID, SPEC, UNSUPPORTED_VALUE, accepted, resolved_refs};
use crate::gatewayapi::gateway::parent::{AttachedRoutes, Section};
use crate::gatewayapi::host::{self, HostnameRank, MatchRank, Offer, Routing};
use crate::gatewayapi::policy::{Contenders, traffic::Scope};
use crate::gatewayapi::socket::{Place, Stream, Streams, Targets};
use crate::gatewayapi::verdict::{Body, Outcome, ParentVerdict, Verdict};
use crate::gatewayapi::{output, seniority::Seniority};
use crate::ir::{self, Hostname, Part, PartId, Transport};

/// The most that a status may list.
const MAX_PARENTS: usize = 32;

/// Compiles a route for a Gateway, given whether the Gateway decrypts its stream.
type Compile<'a> = &'a dyn Fn(&Route, &Key, bool) -> Compiled;

pub(super) fn all(cx: &Cx, id: &ObjectId, object: &Object, compile: Compile) {
    let Some(route) = object.addressing::<Route>() else { return };
    let links = attach::links(cx, id, route);
    if links.is_empty() {
        return;
    }
    if speaks_http(id) {
        let has = |name: &str| {
            route.rules.iter().flatten().any(|rule| rule.name.as_deref() == Some(name))
        };
        let policies = Contenders::on(cx, Kind::TrafficPolicy, id);
        let attached = links.iter().filter(|link| link.attachments.is_ok());
        attached.for_each(|link| policies.acknowledge(cx, link.gateway, has));
    }
    let (seniority, meta) = (&Seniority::of(id, object), &object.meta);
    let mut binder = Binder {
        cx,
        seniority,
        meta,
        route,
        compile,
        compiled: Vec::new(),
        closed: Cell::default(),
        left_out: RefCell::default(),
        spare: 0,
    };
    let valid = if object.defect().is_none() { &links[..] } else { &[] };
    let decisions = admit::decide(cx, (seniority, route), valid, |attachment| {
        binder.compiled(attachment.gateway, Some(attachment))
    });
    let is_served = |link: &&Link| link.attachments.is_ok() && object.defect().is_none();
    let served = Vec::from_iter(links.iter().filter(is_served).map(|link| link.gateway));
    let judge = |link: Link| {
        // A second offer to a host would replace the first.
        if speaks_http(id) && !served.contains(&link.gateway) {
            binder.close(&link);
        }
        let outcome = match object.defect() {
            None => binder.bind(&link, decisions.get(link.gateway)),
            Some(defect) => {
                let fault = Fault::undecodable(UNSUPPORTED_VALUE, defect);
                let fault = binder.left_out.take().explain(&fault);
                let conditions = vec![accepted(Some(&fault))];
                Outcome { conditions, serving: fault.not_serving(INVALID) }
            }
        };
        ParentVerdict { parent: link.reference, outcome }
    };
    let mut parents: Vec<_> = links.into_iter().map(judge).collect();
    parents.truncate(MAX_PARENTS);
    parents.shrink_to_fit();
    let verdict = Verdict { meta: meta.clone(), body: Body::Route { parents } };
    cx.emit::<output::Verdicts>(id.clone(), Arc::new(verdict));
}

struct Binder<'a> {
    cx: &'a Cx<'a>,
    seniority: &'a Seniority,
    meta: &'a Meta,
    route: &'a Route,
    compile: Compile<'a>,
    /// Listeners of one Gateway share the compiled rules.
    compiled: Vec<(Key, bool, Rc<Compiled>)>,
    /// Why a policy makes rules answer 500 on the parent that is being bound.
    closed: Cell<Option<Fault>>,
    /// The protected paths that are left out there, and so answer 500.
    left_out: RefCell<Closed>,
    /// What each of its wildcards may spend there on copies in narrower hosts.
    spare: u64,
}

impl Binder<'_> {
    fn compiled(&mut self, gateway: &Key, attachment: Option<&Attachment>) -> Rc<Compiled> {
        let decrypted =
            !speaks_http(&self.seniority.id) && attachment.is_some_and(|a| a.section.terminates);
        let known = self.compiled.iter().find(|(g, d, _)| g == gateway && *d == decrypted);
        known.map(|(.., compiled)| compiled.clone()).unwrap_or_else(|| {
            let compiled = Rc::new((self.compile)(self.route, gateway, decrypted));
            self.compiled.push((gateway.clone(), decrypted, compiled.clone()));
            compiled
        })
    }

    fn bind(&mut self, link: &Link, decision: Option<&Decision>) -> Outcome {
        let attachments = link.attachments.as_deref().unwrap_or_default();
        let first = self.compiled(link.gateway, attachments.first());
        let mut unresolved = first.unresolved.clone();
        match decision.filter(|_| !attachments.is_empty()) {
            Some(Decision::Refused { fault, allowance }) => {
                if speaks_http(&self.seniority.id) {
                    self.close_on(attachments, false, *allowance);
                }
                let fault = self.left_out.take().explain(fault);
                let conditions = vec![accepted(Some(&fault)), resolved_refs(unresolved.as_ref())];
                return Outcome { conditions, serving: fault.not_serving(INVALID) };
            }
            Some(Decision::Admitted { spare }) => self.spare = *spare,
            None => {}
        }
        let (mut parts, mut sockets, mut idle) = (Vec::new(), Vec::new(), None);
        for attachment in attachments {
            let compiled = self.compiled(link.gateway, Some(attachment));
            unresolved = unresolved.or_else(|| compiled.unresolved.clone());
            if compiled.refusal.is_none() {
                self.cx.emit::<AttachedRoutes>(attachment.section.id.clone(), ());
            }
            match self.serve(attachment, &compiled, &mut parts) {
                Ok(()) => sockets.extend(attachment.section.socket),
                Err(fault) => _ = idle.get_or_insert(fault),
            }
        }

        let refusal = link.attachments.as_ref().err().or(first.refusal.as_ref());
        let dropped = Fault::join(first.dropped.iter().chain(&link.trespass));
        let dropped = dropped.as_ref().filter(|_| refusal.is_none());
        let left_out = self.left_out.take();
        let explained = [refusal, dropped].map(|fault| fault.map(|it| left_out.explain(it)));
        let [refusal, dropped] = explained.each_ref().map(Option::as_ref);
        let uncopied = self.uncopied(attachments).filter(|_| refusal.is_none());
        let dropped = dropped.or(uncopied.as_ref());
        let mut conditions = vec![accepted(refusal), resolved_refs(unresolved.as_ref())];
        conditions.extend(dropped.map(|fault| fault.condition("PartiallyInvalid", true)));
        let idle = idle.as_ref().filter(|_| parts.is_empty());
        let closed = self.closed.take();
        if let Some(fault) =
            refusal.or(unresolved.as_ref()).or(dropped).or(idle).or(closed.as_ref())
        {
            return Outcome { conditions, serving: fault.not_serving(INVALID) };
        }
        let (id, to) = (&self.seniority.id, &link.reference);
        let entry = (&to.kind, &to.namespace, &to.name, &to.section_name, to.port);
        parts.push(Part::Route(id).id());
        output::served(self.cx, link.gateway, (id, self.meta, entry), conditions, parts)
            .reached_through(sockets)
    }

    fn uncopied(&self, attachments: &[Attachment]) -> Option<Fault> {
        let has_wildcard = |one: &&Attachment| one.hostnames.keys().any(|name| !name.is_exact());
        let gateway = attachments.iter().find(has_wildcard)?.gateway;
        fallback::shortfall(self.cx, gateway, &self.seniority.id)
    }

    /// Closes what is protected of a route that is left out whole.
    fn close(&self, link: &Link) {
        let (cx, id, route) = (self.cx, &self.seniority.id, self.route);
        let Some((attachments, is_guess)) = attach::intended(cx, id, route, link) else { return };
        let allowance = Limits::of(cx, link.gateway).route / 2 / admit::places(&attachments).max(1);
        self.close_on(&attachments, is_guess, allowance);
    }

    /// Where its matches would cost a host more than `allowance`, wider ones that yield stand in.
    fn close_on(&self, attachments: &[Attachment], is_guess: bool, allowance: u64) {
        let (cx, id, route) = (self.cx, &self.seniority.id, self.route);
        let versions = [is_guess, true].map(|is_guess| remains::of_route(id, route, is_guess));
        for attachment @ Attachment { gateway, section, .. } in attachments {
            let scope = Scope::of(cx, id, gateway, section).map(Scope::without_inline);
            let [named, guessed] =
                versions.each_ref().map(|all| remains::protected(cx, all, scope.as_ref()));
            let spare = allowance.checked_sub(admit::cost_of_host(&named));
            for (place, matching) in attachment.places(cx) {
                let is_named = route.hostnames.is_empty()
                    || !matching.is_any() && route.hostnames.iter().any(|it| **it == **matching);
                let rules = if is_named && spare.is_some() { &named } else { &guessed };
                self.left_out.borrow_mut().add(rules);
                self.emit(section, &place, matching, rules.clone(), spare.unwrap_or(0));
            }
        }
    }

    /// Puts the route in one listener's config, or says why nothing there reaches it.
    fn serve(
        &self,
        attachment: &Attachment,
        compiled: &Compiled,
        parts: &mut Vec<PartId>,
    ) -> Result<(), Fault> {
        let (id, section) = (&self.seniority.id, attachment.section);
        let (mut served, mut rival) = (false, None);
        for (place, matching) in attachment.places(self.cx) {
            match &compiled.payload {
                Payload::Nothing => {
                    self.offer(section, &place, matching, compiled, &mut Vec::new());
                    continue;
                }
                Payload::Http(_) => self.offer(section, &place, matching, compiled, parts),
                Payload::Stream(targets) => match contest::stream_rival(self.cx, id, &place) {
                    None => self.connect(section, &place, targets, parts),
                    senior => {
                        rival = senior;
                        continue;
                    }
                },
            }
            parts.push(Part::Listener(place.socket).id());
            served = true;
        }
        if served {
            compiled.needs.emit(self.cx, id, attachment.gateway, parts);
            return Ok(());
        }
        let listener = format!("listener {:?} of {}", section.name(), section.id.0);
        let problem = match (section.socket, rival) {
            (None, _) => format!("{listener} does not serve; its conditions say why"),
            (_, Some(rival)) => format!("{rival} has precedence on {listener}; keep only one"),
            _ => {
                format!("a listener more specific than {listener} has the hostnames; use that one")
            }
        };
        Err(SPEC.key("parentRefs").fault(INVALID, problem))
    }

    fn offer(
        &self,
        section: &Section,
        place: &Place,
        matching: &Hostname,
        compiled: &Compiled,
        parts: &mut Vec<PartId>,
    ) {
        let mut rules = Vec::new();
        if let Payload::Http(templates) = &compiled.payload {
            rules.extend(templates.iter().map(|rule| rule.on(place.socket.port, section.tls)));
        }
        let scope = Scope::of(self.cx, &self.seniority.id, &place.gateway, section);
        if let Some(scope) = &scope
            && let Some(fault) = http::apply_policies(scope, &mut rules, parts)
        {
            self.closed.set(Some(fault));
        }
        let remains = remains::protected(self.cx, &compiled.remains, scope.as_ref());
        if !remains.is_empty() {
            self.left_out.borrow_mut().add(&remains);
            rules.extend(remains);
            // Between equal matches, the earlier rule wins.
            rules.sort_by_key(|(_, rule)| rule.origin.rule);
        }
        parts.extend(section.tls.then(|| Part::Chain(place.socket, &section.hostname).id()));
        self.emit(section, place, matching, rules, self.spare);
    }

    fn emit(
        &self,
        section: &Section,
        place: &Place,
        matching: &Hostname,
        rules: Vec<(MatchRank, Arc<ir::Rule>)>,
        spare: u64,
    ) {
        if rules.is_empty() {
            return;
        }
        let routing = Routing {
            hostname: HostnameRank::of(matching),
            seniority: self.seniority.clone(),
            rules: rules.into(),
            spare,
        };
        let listener = section.hostname.clone();
        let offer = Offer { listener, tls: section.tls, route: Some(routing) };
        host::offer(self.cx, place, offer);
    }

    fn connect(
        &self,
        section: &Section,
        place: &Place,
        targets: &Targets,
        parts: &mut Vec<PartId>,
    ) {
        parts.push(match place.socket.transport {
            Transport::Tcp => Part::Relay(&place.stream_name()).id(),
            Transport::Udp => Part::Cluster(&place.stream_name()).id(),
        });
        parts.extend(section.tls.then(|| Part::Chain(place.socket, &place.hostname).id()));
        let route = Some((self.seniority.id.clone(), targets.clone()));
        self.cx
            .emit::<Streams>(place.clone(), Stream { listener: section.hostname.clone(), route });
    }
}
