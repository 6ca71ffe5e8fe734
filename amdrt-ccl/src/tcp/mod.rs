//! How processes find each other: rank 0 listens, and the others connect to it.
//!
//! The connections then stay, and carry the [group's messages](crate::group).

mod dial;
mod gather;
pub(crate) mod wire;

use std::fmt;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use amdrt::Result;
use serde::{Deserialize, Serialize};

use crate::group::Link;
use crate::support::{Deadline, invalid};

/// It changes whenever a message or the words of a call do.
const PROTOCOL: &str = "amdrt-ccl 1";

/// Where rank 0 listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    host: String,
    port: u16,
}

impl Address {
    /// `host` is a name or an IP address, which may be in brackets. `None` if it is neither.
    pub(crate) fn new(host: &str, port: u16) -> Option<Self> {
        let bare: Option<&str> = host.strip_prefix('[').and_then(|h| h.strip_suffix(']'));
        let host: &str = bare.unwrap_or(host);
        let in_name = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        let is_name = |name: &str| (1..=253).contains(&name.len()) && name.chars().all(in_name);
        // A link-local address names its interface after a percent sign.
        let (ip, interface): (&str, &str) = host.split_once('%').unwrap_or((host, "0"));
        let is_ip: bool = ip.parse::<IpAddr>().is_ok() && is_name(interface);
        (port != 0 && (is_ip || is_name(host))).then(|| Self {
            host: host.to_owned(),
            port,
        })
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let parts = (text.rsplit_once(':')).filter(|(h, _)| !h.contains(':') || h.ends_with(']'));
        let address = parts.and_then(|(host, port)| Self::new(host, port.parse().ok()?));
        address.ok_or_else(|| {
            invalid(format!("{text:?} is not a host and a port"))
                .with_remedy("write it like node1:29500, 10.0.0.1:29500 or [::1]:29500")
        })
    }

    fn resolve(&self) -> std::io::Result<Vec<SocketAddr>> {
        Ok((self.host.as_str(), self.port).to_socket_addrs()?.collect())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.contains(':') {
            true => write!(f, "[{}]:{}", self.host, self.port),
            false => write!(f, "{}:{}", self.host, self.port),
        }
    }
}

/// A rank's first message.
#[derive(Serialize, Deserialize)]
struct Hello {
    protocol: String,
    job: u64,
    rank: usize,
    size: usize,
}

/// Waits until all `size` ranks of `job` have met at `address`.
pub(crate) fn meet(
    address: &Address,
    job: u64,
    (rank, size): (usize, usize),
    timeout: Duration,
) -> Result<Link> {
    let hello: Hello = Hello {
        protocol: PROTOCOL.to_owned(),
        job,
        rank,
        size,
    };
    match rank {
        0 => gather::as_root(address, &hello, Deadline::after(timeout)),
        _ => dial::to_root(address, &hello, Deadline::after(timeout)),
    }
}

#[cfg(test)]
mod tests;
