//! One rank's part in an operation, checked and with its types erased.

use amdrt::bytemuck::Pod;
use amdrt::interop::DevicePtr;
use amdrt::{View, ViewMut};

use crate::element::Reduction;
use crate::group::{Call, Leg};
use crate::support::clipped;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    AllReduce(Reduction),
    Reduce(Reduction, usize),
    Broadcast(usize),
    AllGather,
    ReduceScatter(Reduction),
    Transfer {
        to: Option<usize>,
        from: Option<usize>,
    },
}

impl Kind {
    /// The name in a trace.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::AllReduce(_) => "all_reduce",
            Self::Reduce(..) => "reduce",
            Self::Broadcast(_) => "broadcast",
            Self::AllGather => "all_gather",
            Self::ReduceScatter(_) => "reduce_scatter",
            Self::Transfer { from: None, .. } => "send",
            Self::Transfer { to: None, .. } => "receive",
            Self::Transfer { .. } => "exchange",
        }
    }
}

/// A range of device memory.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) start: DevicePtr<u8>,
    pub(crate) bytes: usize,
    len: usize,
    element: &'static str,
}

impl Span {
    pub(crate) fn of<T: Pod>(view: View<'_, T>) -> Self {
        Self {
            start: view.device_ptr().cast(),
            bytes: view.len() * size_of::<T>(),
            len: view.len(),
            element: std::any::type_name::<T>(),
        }
    }

    pub(crate) fn of_mut<T: Pod>(view: &ViewMut<'_, T>) -> Self {
        Self::of(view.view())
    }

    /// The bytes are named too, so that two types of one name cannot pass for each other.
    fn describe(&self) -> String {
        let (len, bytes): (usize, usize) = (self.len, self.bytes);
        format!("{len} {} ({bytes} bytes)", clipped(self.element, 120))
    }
}

/// The spans do not overlap, except as the libraries' in-place forms do. A span that the kind does
/// not use, such as the output of a send, is ignored.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub(crate) kind: Kind,
    pub(crate) input: Span,
    pub(crate) output: Span,
}

impl Job {
    /// Everything that the ranks must agree on.
    pub(crate) fn call(&self) -> Call {
        let input: String = self.input.describe();
        Call::Collective(match self.kind {
            Kind::AllReduce(how) => format!("all_reduce({:?}) of {input}", how.op),
            Kind::Reduce(how, root) => format!("reduce({:?}) of {input} to rank {root}", how.op),
            Kind::Broadcast(root) => format!("broadcast of {input} from rank {root}"),
            Kind::AllGather => format!("all_gather of {input}"),
            Kind::ReduceScatter(how) => format!("reduce_scatter({:?}) of {input}", how.op),
            Kind::Transfer { to, from } => {
                return Call::Transfer {
                    send: to.map(|peer| Leg { peer, data: input }),
                    receive: from.map(|peer| Leg {
                        peer,
                        data: self.output.describe(),
                    }),
                };
            }
        })
    }

    /// Whether `rank`'s input goes to anyone.
    pub(crate) fn reads(&self, rank: usize) -> bool {
        match self.kind {
            Kind::Broadcast(root) => root == rank,
            Kind::Transfer { to, .. } => to.is_some(),
            _ => true,
        }
    }

    /// Whether `rank`'s output changes.
    pub(crate) fn writes(&self, rank: usize) -> bool {
        match self.kind {
            Kind::Reduce(_, root) => root == rank,
            Kind::Broadcast(root) => root != rank,
            Kind::Transfer { from, .. } => from.is_some(),
            _ => true,
        }
    }
}
