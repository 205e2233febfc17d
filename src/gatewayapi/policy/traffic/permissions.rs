//! The fields that work only where the listener's ListenerPolicy lets them.

use std::sync::Arc;

use super::fields::Fields;
use crate::api::ObjectId;
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::policy::listener;
use crate::gatewayapi::policy::merge::Merge;
use crate::gatewayapi::report::effect::Effect;
use crate::gatewayapi::report::field::SPEC;
use crate::gatewayapi::report::output::SocketHost;
use crate::ir;

/// Tells the policies whose fields in a rule's `filters` come to nothing on `listener`, and drops
/// those that the listener would not ignore by itself.
pub fn withheld(
    cx: &Cx,
    listener: &SocketHost,
    filters: &mut Arc<ir::Filters>,
    merge: &Merge<Fields>,
) -> Vec<(ObjectId, Effect)> {
    // Most rules have neither, and need not be translated again when the listener's policy changes.
    let options = || listener::options(cx, listener);
    let mut withheld = Vec::new();
    if filters.logged == Some(false) && options().routes_may_skip_log == Some(false) {
        withheld.push((
            "accessLog",
            "ListenerPolicy sets accessLog.routesMayOptOut to false".to_owned(),
        ));
    }
    if filters.kept_slashes.is_some() && cx.get::<listener::FilteredListeners>(listener).is_some() {
        Arc::make_mut(filters).kept_slashes = None;
        withheld.push(("keepInPath", "listener cleans the path for its filters".to_owned()));
    }
    for &slashes in filters.kept_slashes.iter().flatten() {
        let options = options();
        if !options.keeps(slashes) && !options.slashes_left_to_routes().any(|it| it == slashes) {
            withheld.push((
                "keepInPath",
                format!("ListenerPolicy must list {slashes:?} in path.routesMayKeep"),
            ));
        }
    }
    let effect = |(field, why): (&'static str, String)| {
        let winner = merge.sources().into_iter().find(|it| it.field == field)?.winner?;
        let port = listener.socket.port;
        let problem = format_args!("has no effect on port {port}, whose {why}");
        Some((winner, Effect::Overridden(SPEC.key(field).fault("Overridden", problem))))
    };
    withheld.into_iter().filter_map(effect).collect()
}
