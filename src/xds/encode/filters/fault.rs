//! Fault injection.

use extensions::filters::common::fault::v3::{FaultDelay, fault_delay::FaultDelaySecifier};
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

/// Answers every request with this status.
pub fn abort(status: u16) -> HttpFault {
    filter(&InjectedFault { delay: None, abort: Some((status, 100)) })
}
