//! The calls that every rank makes.

use std::ops::Range;

use amdrt::bytemuck::Pod;
use amdrt::{Result, Stream, View, ViewMut};

use crate::element::Reduction;
use crate::job::{Job, Kind, Span};
use crate::rendezvous::check_rank;
use crate::support::invalid;
use crate::{Communicator, Element, Op};

/// Collectives. Some ranks may use a call's in-place form while others do not.
impl Communicator {
    /// Combines every rank's `from`, element by element, into every rank's `to` of the same length.
    pub fn all_reduce<'a, 'b, T: Element>(
        &mut self,
        stream: &Stream,
        from: impl Into<View<'a, T>>,
        to: impl Into<ViewMut<'b, T>>,
        op: Op,
    ) -> Result<()> {
        let (from, to): (View<'a, T>, ViewMut<'b, T>) = (from.into(), to.into());
        if from.len() != to.len() {
            let (from, to): (usize, usize) = (from.len(), to.len());
            return Err(invalid(format!("cannot reduce {from} elements into {to}")));
        }
        // SAFETY: the lengths are equal.
        unsafe { self.between(stream, Kind::AllReduce(Reduction::of::<T>(op)), from, to) }
    }

    /// As [`all_reduce`](Self::all_reduce), with the result in place of the input.
    pub fn all_reduce_in_place<'a, T: Element>(
        &mut self,
        stream: &Stream,
        data: impl Into<ViewMut<'a, T>>,
        op: Op,
    ) -> Result<()> {
        // SAFETY: the input is the output.
        unsafe { self.in_place(stream, Kind::AllReduce(Reduction::of::<T>(op)), data.into()) }
    }

    /// Combines every rank's `data` into `root`'s. The other ranks keep theirs.
    pub fn reduce_in_place<'a, T: Element>(
        &mut self,
        stream: &Stream,
        data: impl Into<ViewMut<'a, T>>,
        op: Op,
        root: usize,
    ) -> Result<()> {
        check_rank(root, self.size())?;
        // SAFETY: the input is the output, and the root exists.
        unsafe {
            self.in_place(
                stream,
                Kind::Reduce(Reduction::of::<T>(op), root),
                data.into(),
            )
        }
    }

    /// Copies `root`'s `data` over every other rank's.
    pub fn broadcast<'a, T: Pod>(
        &mut self,
        stream: &Stream,
        data: impl Into<ViewMut<'a, T>>,
        root: usize,
    ) -> Result<()> {
        check_rank(root, self.size())?;
        // SAFETY: the input is the output, and the root exists.
        unsafe { self.in_place(stream, Kind::Broadcast(root), data.into()) }
    }

    /// Puts all ranks' `from`, in order of rank, into every rank's `to`, which is
    /// [`size`](Self::size) times as long.
    pub fn all_gather<'a, 'b, T: Pod>(
        &mut self,
        stream: &Stream,
        from: impl Into<View<'a, T>>,
        to: impl Into<ViewMut<'b, T>>,
    ) -> Result<()> {
        let (from, to): (View<'a, T>, ViewMut<'b, T>) = (from.into(), to.into());
        self.check_parts("all_gather's output", to.len(), from.len())?;
        // SAFETY: the output has room for every rank's input.
        unsafe { self.between(stream, Kind::AllGather, from, to) }
    }

    /// Takes `data` as one equal part for each rank, and copies this rank's part to all the others.
    pub fn all_gather_in_place<'a, T: Pod>(
        &mut self,
        stream: &Stream,
        data: impl Into<ViewMut<'a, T>>,
    ) -> Result<()> {
        // SAFETY: the input is this rank's part of the output.
        unsafe { self.in_place(stream, Kind::AllGather, data.into()) }
    }

    /// Combines every rank's `from`, cuts the result into one equal part for each rank, and puts
    /// this rank's part in `to`. So `from` is [`size`](Self::size) times as long as `to`.
    pub fn reduce_scatter<'a, 'b, T: Element>(
        &mut self,
        stream: &Stream,
        from: impl Into<View<'a, T>>,
        to: impl Into<ViewMut<'b, T>>,
        op: Op,
    ) -> Result<()> {
        let (from, to): (View<'a, T>, ViewMut<'b, T>) = (from.into(), to.into());
        self.check_parts("reduce_scatter's input", from.len(), to.len())?;
        // SAFETY: the input has a part for every rank's output.
        unsafe {
            self.between(
                stream,
                Kind::ReduceScatter(Reduction::of::<T>(op)),
                from,
                to,
            )
        }
    }

    /// As [`reduce_scatter`](Self::reduce_scatter), with the result in this rank's part of `data`.
    /// The other parts do not change.
    pub fn reduce_scatter_in_place<'a, T: Element>(
        &mut self,
        stream: &Stream,
        data: impl Into<ViewMut<'a, T>>,
        op: Op,
    ) -> Result<()> {
        // SAFETY: the output is this rank's part of the input.
        unsafe {
            self.in_place(
                stream,
                Kind::ReduceScatter(Reduction::of::<T>(op)),
                data.into(),
            )
        }
    }

    /// # Safety
    ///
    /// The lengths are in the ratio that `kind` needs, and the ranks that it names exist.
    pub(crate) unsafe fn between<T: Pod, U: Pod>(
        &mut self,
        stream: &Stream,
        kind: Kind,
        from: View<'_, T>,
        mut to: ViewMut<'_, U>,
    ) -> Result<()> {
        self.check_device("buffer", &from.device())?;
        self.check_device("buffer", &to.device())?;
        let (input, output): (Span, Span) = (Span::of(from), Span::of_mut(&to));
        let job: Job = Job {
            kind,
            input,
            output,
        };
        // SAFETY: the spans are the declared views, and the caller promises the rest.
        unsafe { self.run(stream, job, &[from.access(), to.access_mut()]) }
    }

    /// Runs `kind` on `data`, with this rank's part of it as the shorter side if there is one.
    ///
    /// # Safety
    ///
    /// The ranks that `kind` names exist, and it does not both send and receive.
    pub(crate) unsafe fn in_place<T: Pod>(
        &mut self,
        stream: &Stream,
        kind: Kind,
        mut data: ViewMut<'_, T>,
    ) -> Result<()> {
        self.check_device("buffer", &data.device())?;
        let whole: Span = Span::of_mut(&data);
        let part = || data.slice(self.own_part(data.len())?).map(Span::of);
        let (input, output): (Span, Span) = match kind {
            Kind::AllGather => (part()?, whole),
            Kind::ReduceScatter(_) => (whole, part()?),
            _ => (whole, whole),
        };
        let job: Job = Job {
            kind,
            input,
            output,
        };
        // SAFETY: both spans lie in the declared view, in the ratio that the kind needs.
        unsafe { self.run(stream, job, &[data.access_mut()]) }
    }

    fn check_parts(&self, what: &str, whole: usize, part: usize) -> Result<()> {
        let size: usize = self.size();
        match part.checked_mul(size) == Some(whole) {
            true => Ok(()),
            false => Err(invalid(format!(
                "{what} has {whole} elements, but needs {part} for each of {size} ranks"
            ))),
        }
    }

    fn own_part(&self, whole: usize) -> Result<Range<usize>> {
        let (rank, size): (usize, usize) = (self.rank(), self.size());
        match whole.is_multiple_of(size) {
            true => Ok(whole / size * rank..whole / size * (rank + 1)),
            false => Err(invalid(format!(
                "{whole} elements do not divide equally among {size} ranks"
            ))),
        }
    }
}
