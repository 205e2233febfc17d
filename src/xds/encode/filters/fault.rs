//! Fault injection, and the limit on a response's rate that the same filter has.

use extensions::filters::common::fault::v3::{FaultDelay, fault_delay::FaultDelaySecifier};
use extensions::filters::common::fault::v3::{FaultRateLimit, fault_rate_limit};
use extensions::filters::http::fault::v3::{FaultAbort, HttpFault, fault_abort::ErrorType};

use crate::ir::InjectedFault;
use crate::xds::encode::proto::{self, extensions};

pub fn filter(fault: &InjectedFault) -> HttpFault {
    HttpFault {
        delay: fault.delay.map(|(duration, percent)| FaultDelay {
            fault_delay_secifier: Some(FaultDelaySecifier::FixedDelay(proto::duration(duration))),
            percentage: proto::percent(percent),
        }),
        abort: fault.abort.map(|(status, percent)| FaultAbort {
            error_type: Some(ErrorType::HttpStatus(status.into())),
            percentage: proto::percent(percent),
            ..Default::default()
        }),
        disable_downstream_cluster_stats: true,
        ..Default::default()
    }
}

/// Envoy's bandwidth filter shares its rate among all responses. This one gives it to each.
pub fn throttle(bytes_per_second: u64) -> HttpFault {
    let limit = fault_rate_limit::FixedLimit { limit_kbps: bytes_per_second >> 10 };
    let limit_type = Some(fault_rate_limit::LimitType::FixedLimit(limit));
    HttpFault {
        response_rate_limit: Some(FaultRateLimit { limit_type, percentage: proto::percent(100) }),
        disable_downstream_cluster_stats: true,
        ..Default::default()
    }
}

/// Answers every request with this status.
pub fn abort(status: u16) -> HttpFault {
    filter(&InjectedFault { delay: None, abort: Some((status, 100)) })
}
