//! Rust's borrow rules, enforced at run time.
//!
//! A call first claims all the ranges that it will use. It then locks their buffers in the order of
//! their addresses, so no two calls wait for each other, and cuts each into the views that were
//! claimed. A call that also locks a graph, a plan or pinned memory does that first.

use std::ops::Range;
use std::sync::{Arc, RwLockReadGuard, RwLockWriteGuard};

use amdrt::bytemuck::Pod;
use amdrt::{DeviceBuffer, View, ViewMut};

use crate::buffer::{amdrt_buffer, amdrt_buffer_t};
use crate::handle::{self, exclusive, shared};
use crate::status::{AMDRT_ERROR_INTERNAL, AMDRT_ERROR_OVERLAP, Failure, Result, invalid};

/// The ranges that one call uses.
#[derive(Default)]
pub(crate) struct Claims(Vec<Claim>);

struct Claim {
    name: &'static str,
    ticket: Ticket,
    buffer: Arc<amdrt_buffer_t>,
    range: Range<usize>,
    write: bool,
    /// Whether the view's address matters even if it is empty.
    addressed: bool,
}

/// What a claim's view is fetched with.
#[derive(Clone, Copy)]
pub(crate) struct Ticket(usize);

enum Guard<'a> {
    Read(RwLockReadGuard<'a, DeviceBuffer<u8>>),
    Write(RwLockWriteGuard<'a, DeviceBuffer<u8>>),
}

impl Claims {
    /// Claims a range that the parameter called `name` reads. `None` reaches to the end.
    pub(crate) fn read(
        &mut self,
        name: &'static str,
        buffer: amdrt_buffer,
        offset: usize,
        bytes: impl Into<Option<usize>>,
    ) -> Result<Ticket> {
        let buffer: Arc<amdrt_buffer_t> = handle::get_named(name, buffer)?;
        let size: usize = buffer.bytes;
        let bytes: usize = bytes.into().unwrap_or(size.saturating_sub(offset));
        if offset > size || bytes > size - offset {
            return Err(invalid(format!(
                "`{name}` takes {bytes} bytes at offset {offset} of a buffer of {size}"
            )));
        }
        let ticket: Ticket = Ticket(self.0.len());
        self.0.push(Claim {
            name,
            ticket,
            buffer,
            range: offset..offset + bytes,
            write: false,
            addressed: false,
        });
        Ok(ticket)
    }

    /// As [`Self::read`], for a range that is written and so may overlap no other.
    pub(crate) fn write(
        &mut self,
        name: &'static str,
        buffer: amdrt_buffer,
        offset: usize,
        bytes: impl Into<Option<usize>>,
    ) -> Result<Ticket> {
        let ticket: Ticket = self.read(name, buffer, offset, bytes)?;
        self.0[ticket.0].write = true;
        Ok(ticket)
    }

    /// Keeps the claim's place if it is empty, since a kernel sees its address. It then overlaps a
    /// range that has bytes on both sides of it.
    pub(crate) fn keep_address(&mut self, ticket: Ticket) {
        self.0[ticket.0].addressed = true;
    }

    /// Runs `work` with the views, once no other thread's call conflicts with them.
    pub(crate) fn borrow<R>(mut self, work: impl FnOnce(&mut Loans<'_>) -> Result<R>) -> Result<R> {
        let mut guards: Vec<(&[Claim], Guard<'_>)> = self.lock()?;
        work(&mut Loans::new(&mut guards)?)
    }

    fn lock(&mut self) -> Result<Vec<(&[Claim], Guard<'_>)>> {
        for claim in &mut self.0 {
            // At the start, an empty range is inside no other.
            if claim.range.is_empty() && !claim.addressed {
                claim.range = 0..0;
            }
        }
        let place = |claim: &Claim| {
            (
                Arc::as_ptr(&claim.buffer),
                claim.range.start,
                claim.range.end,
            )
        };
        self.0.sort_unstable_by_key(place);
        let groups = || self.0.chunk_by(|a, b| Arc::ptr_eq(&a.buffer, &b.buffer));
        groups().try_for_each(refuse_overlap)?;
        Ok(groups().map(|group| (group, Guard::new(group))).collect())
    }
}

impl<'a> Guard<'a> {
    fn new(group: &'a [Claim]) -> Self {
        match group.iter().any(|claim| claim.write) {
            true => Self::Write(exclusive(&group[0].buffer.memory)),
            false => Self::Read(shared(&group[0].buffer.memory)),
        }
    }
}

/// `group` is the claims on one buffer, sorted by their starts.
fn refuse_overlap(group: &[Claim]) -> Result<()> {
    // Of the claims so far, the one that reaches furthest. A written one that the next claim
    // overlaps is always it, since nothing before overlaps that.
    let mut furthest: &Claim = &group[0];
    for claim in &group[1..] {
        if claim.range.start < furthest.range.end && (claim.write || furthest.write) {
            let (written, other): (&Claim, &Claim) = match claim.write {
                true => (claim, furthest),
                false => (furthest, claim),
            };
            let message: String = format!(
                "`{}` is written at bytes {:?} of a buffer, and `{}` uses its bytes {:?}",
                written.name, written.range, other.name, other.range
            );
            return Err(Failure::new(AMDRT_ERROR_OVERLAP, message));
        }
        if claim.range.end >= furthest.range.end {
            furthest = claim;
        }
    }
    Ok(())
}

/// The views of a call's claims.
pub(crate) struct Loans<'a>(Vec<(&'static str, Loan<'a>)>);

enum Loan<'a> {
    Read(View<'a, u8>),
    Write(ViewMut<'a, u8>),
    Taken,
}

impl<'a> Loans<'a> {
    fn new(guards: &'a mut [(&[Claim], Guard<'_>)]) -> Result<Self> {
        let count: usize = guards.iter().map(|(group, _)| group.len()).sum();
        let mut loans: Self = Self((0..count).map(|_| ("", Loan::Taken)).collect());
        for (group, guard) in guards {
            match guard {
                Guard::Read(buffer) => loans.share(group, buffer.view(), 0)?,
                Guard::Write(buffer) => loans.cut(group, buffer.view_mut())?,
            }
        }
        Ok(loans)
    }

    /// Serves readers from `view`, which starts at byte `start` of their buffer.
    fn share(&mut self, readers: &[Claim], view: View<'a, u8>, start: usize) -> Result<()> {
        for claim in readers {
            let range: Range<usize> = claim.range.start - start..claim.range.end - start;
            self.0[claim.ticket.0] = (claim.name, Loan::Read(view.slice(range)?));
        }
        Ok(())
    }

    /// Cuts out each written range, and serves readers from the gaps.
    fn cut(&mut self, mut group: &[Claim], mut rest: ViewMut<'a, u8>) -> Result<()> {
        let mut start: usize = 0;
        while let Some(index) = group.iter().position(|claim| claim.write) {
            let writer: &Claim = &group[index];
            let (gap, tail) = rest.split_at(writer.range.start - start)?;
            let (written, tail) = tail.split_at(writer.range.len())?;
            self.share(&group[..index], gap.into(), start)?;
            self.0[writer.ticket.0] = (writer.name, Loan::Write(written));
            (group, rest, start) = (&group[index + 1..], tail, writer.range.end);
        }
        self.share(group, rest.into(), start)
    }

    /// The view of a claim to read.
    pub(crate) fn view<T: Pod>(&self, ticket: Ticket) -> Result<View<'a, T>> {
        match &self.0[ticket.0] {
            (name, Loan::Read(view)) => view.cast().map_err(|_| misfit::<T>(name)),
            (name, _) => Err(not_lent(name)),
        }
    }

    /// The view of a claim to write, once.
    pub(crate) fn view_mut<T: Pod>(&mut self, ticket: Ticket) -> Result<ViewMut<'a, T>> {
        let (name, loan): &mut (&str, Loan<'a>) = &mut self.0[ticket.0];
        match std::mem::replace(loan, Loan::Taken) {
            Loan::Write(view) => view.cast().map_err(|_| misfit::<T>(name)),
            _ => Err(not_lent(name)),
        }
    }
}

fn misfit<T>(name: &str) -> Failure {
    let (size, align): (usize, usize) = (size_of::<T>(), align_of::<T>());
    invalid(format!(
        "`{name}` must start on a multiple of {align} bytes, and hold whole elements of {size}"
    ))
}

fn not_lent(name: &str) -> Failure {
    let message: String = format!("a bug in amdrt: `{name}` was not claimed for this use");
    Failure::new(AMDRT_ERROR_INTERNAL, message)
}

#[cfg(test)]
mod tests {
    use std::mem::MaybeUninit;

    use super::*;

    #[test]
    fn any_three_ranges_are_lent_exactly_unless_a_written_one_overlaps_another() {
        let stream = amdrt::Device::cpu().unwrap().stream().unwrap();
        let memory = stream.zeros::<u8>(4).unwrap();
        let base = memory.device_ptr().get().addr();
        let mut slot = MaybeUninit::uninit();
        handle::create(Some(&mut slot), || Ok(amdrt_buffer_t::new(memory))).unwrap();
        // SAFETY: `create` has written it.
        let buffer = unsafe { slot.assume_init() };

        let ranges = (0..=4).flat_map(|start| (start..=4).map(move |end| start..end));
        let uses: Vec<_> = ranges
            .flat_map(|r| [(r.clone(), false), (r, true)])
            .collect();
        let n = uses.len();
        for case in 0..2 * n * n * n {
            let addressed = case >= n * n * n;
            let three = [case, case / n, case / n / n].map(|index| &uses[index % n]);
            let clash = |i: usize, j: usize| {
                let ((a, a_writes), (b, b_writes)) = (three[i], three[j]);
                let splits = |point: &Range<usize>, range: &Range<usize>| {
                    addressed && range.start < point.start && point.end < range.end
                };
                (*a_writes || *b_writes)
                    && (a.clone().any(|byte| b.contains(&byte)) || splits(a, b) || splits(b, a))
            };
            let mut claims = Claims::default();
            let tickets = three.map(|(range, write)| match write {
                true => claims.write("x", buffer, range.start, range.len()).unwrap(),
                false => claims.read("x", buffer, range.start, range.len()).unwrap(),
            });
            if addressed {
                tickets
                    .iter()
                    .for_each(|&ticket| claims.keep_address(ticket));
            }
            let result = claims.borrow(|loans| {
                for (ticket, (range, write)) in tickets.into_iter().zip(three) {
                    let view: View<'_, u8> = match write {
                        true => loans.view_mut(ticket)?.into(),
                        false => loans.view(ticket)?,
                    };
                    let offset = view.device_ptr().get().addr() - base;
                    assert!((offset..offset + view.len()).eq(range.clone()), "{three:?}");
                    assert!(!addressed || offset == range.start, "{three:?}");
                }
                Ok(())
            });
            let expected =
                (clash(0, 1) || clash(0, 2) || clash(1, 2)).then_some(AMDRT_ERROR_OVERLAP);
            assert_eq!(
                result.err().map(|failure| failure.status),
                expected,
                "{three:?}"
            );
        }
    }
}
