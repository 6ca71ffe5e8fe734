//! The arrays of a library call, as the typed views and tensors that it takes.

use amdrt::{View, ViewMut};
use amdrt_nn::{Tensor, TensorMut};
use pyo3::prelude::*;

use super::borrow::missing;
use super::dtype::Typed;
use super::{Claim, Layout, Strided, borrow};
use crate::error::{Result, wrong_type};
use crate::runtime::detached;
use crate::scope;
use crate::stream::Stream;

/// An array that may be absent, with the bytes that it spans.
#[derive(Clone, Copy)]
pub struct Operand<'a, V>(Option<(V, &'a Layout)>);

pub type Input<'a> = Operand<'a, View<'a, u8>>;
pub type Output<'a> = Operand<'a, ViewMut<'a, u8>>;

impl<'a, V> Operand<'a, V> {
    pub fn is_present(&self) -> bool {
        self.0.is_some()
    }

    /// The bytes, whatever their type.
    pub fn raw(self) -> Result<(V, &'a Layout)> {
        self.0.ok_or_else(missing)
    }

    fn of<T: Typed>(self) -> Result<(V, &'a Layout)> {
        let (view, layout) = self.raw()?;
        if layout.dtype != T::DTYPE {
            return Err(wrong_type(format!(
                "an array of {} was given where one of {} is needed\nhelp: convert it with `astype`",
                layout.dtype,
                T::DTYPE
            )));
        }
        Ok((view, layout))
    }
}

impl<'a> Input<'a> {
    pub fn typed<T: Typed>(self) -> Result<(View<'a, T>, &'a Layout)> {
        let (view, layout) = self.of::<T>()?;
        Ok((view.cast()?, layout))
    }

    pub fn dense<T: Typed>(self) -> Result<View<'a, T>> {
        let (view, layout) = self.typed()?;
        layout.require_contiguous().map(|()| view)
    }

    pub fn tensor<T: Typed>(self) -> Result<Tensor<'a, T>> {
        let (view, layout) = self.typed()?;
        Ok(Tensor::with_strides(view, &layout.shape, &layout.strides)?)
    }

    /// Gives `options` this tensor, if it is present.
    pub fn add_to<T: Typed, O>(self, options: O, add: fn(O, Tensor<'a, T>) -> O) -> Result<O> {
        Ok(match self.is_present() {
            true => add(options, self.tensor()?),
            false => options,
        })
    }
}

impl<'a> Output<'a> {
    pub fn typed<T: Typed>(self) -> Result<(ViewMut<'a, T>, &'a Layout)> {
        let (view, layout) = self.of::<T>()?;
        Ok((view.cast()?, layout))
    }

    pub fn dense<T: Typed>(self) -> Result<ViewMut<'a, T>> {
        let (view, layout) = self.typed()?;
        layout.require_contiguous().map(|()| view)
    }

    pub fn tensor<T: Typed>(self) -> Result<TensorMut<'a, T>> {
        let (view, Layout { shape, strides, .. }) = self.typed()?;
        Ok(TensorMut::with_strides(view, shape, strides)?)
    }
}

/// Borrows the arrays, and runs `work` with the GIL released, on the stream that the call's
/// `stream` argument stands for.
pub fn operate<const R: usize, const W: usize, T: Send>(
    py: Python<'_>,
    stream: Option<&Stream>,
    reads: [Option<&Strided>; R],
    writes: [Option<&Strided>; W],
    work: impl for<'a> FnOnce(&amdrt::Stream, [Input<'a>; R], [Output<'a>; W]) -> Result<T> + Send,
) -> Result<T> {
    let first = reads.iter().chain(&writes).flatten().next();
    let queue = scope::resolve(py, stream, first.ok_or_else(missing)?.home())?;
    let claims = claims(&reads, &writes)?;
    detached(py, || {
        borrow(&queue, &claims, |mut views| {
            let inputs =
                reads.map(|x| Operand(x.and_then(|x| Some((views.read().ok()?, &x.layout)))));
            let outputs =
                writes.map(|x| Operand(x.and_then(|x| Some((views.write().ok()?, &x.layout)))));
            work(&queue, inputs, outputs)
        })
    })
}

fn claims(reads: &[Option<&Strided>], writes: &[Option<&Strided>]) -> Result<Vec<Claim>> {
    let reads = reads.iter().flatten().map(|array| array.claim(false));
    let writes = writes.iter().flatten().map(|array| array.claim(true));
    reads.chain(writes).collect()
}
