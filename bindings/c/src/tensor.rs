//! Shaped ranges of buffers.

use amdrt_nn::{MAX_RANK, Tensor, TensorMut};

use crate::borrow::{Claims, Loans, Ticket};
use crate::buffer::amdrt_buffer;
use crate::dtype::{self, Typed, amdrt_dtype};
use crate::parameters::required;
use crate::status::{Result, invalid};

/// A part of a buffer, seen as an array with a type and a shape. It owns nothing. For example:
///
/// `amdrt_tensor x = {.buffer = b, .dtype = AMDRT_F32, .rank = 2, .shape = {8, 64}};`
///
/// A tensor takes up the bytes from its first element to its last, gaps included. One that is
/// written may not overlap itself or, unless the function says so, any other.
#[repr(C)]
pub struct amdrt_tensor {
    /// The memory.
    pub buffer: amdrt_buffer,
    /// Where the first element is, in bytes.
    pub offset: usize,
    /// The type of the elements.
    pub dtype: amdrt_dtype,
    /// The number of axes, at most 6. Entries of `shape` and `strides` past it mean nothing. 0 is
    /// a scalar, whose shape[0] must be 0, so that a rank which was left out is an error.
    pub rank: u32,
    /// The size of each axis.
    pub shape: [usize; 8],
    /// The step along each axis, in elements. All zeros mean row-major with no gaps.
    pub strides: [usize; 8],
}

/// A tensor that has been checked, but whose buffer has not.
#[derive(Clone, Copy)]
pub(crate) struct Described {
    pub(crate) name: &'static str,
    pub(crate) dtype: amdrt_dtype,
    buffer: amdrt_buffer,
    offset: usize,
    bytes: usize,
    rank: usize,
    shape: [usize; MAX_RANK],
    strides: [usize; MAX_RANK],
}

impl Described {
    pub(crate) fn new(name: &'static str, tensor: Option<&amdrt_tensor>) -> Result<Self> {
        let tensor: &amdrt_tensor = required(name, tensor)?;
        let size: usize = dtype::size(name, tensor.dtype)?;
        let rank: usize = tensor.rank as usize;
        if rank > MAX_RANK {
            return Err(invalid(format!(
                "`{name}` has {rank} axes, of at most {MAX_RANK}"
            )));
        }
        if rank == 0 && tensor.shape[0] != 0 {
            return Err(invalid(format!("`{name}` has a shape, but its rank is 0")));
        }
        let (mut shape, mut strides) = ([1_usize; MAX_RANK], [0_usize; MAX_RANK]);
        shape[..rank].copy_from_slice(&tensor.shape[..rank]);
        strides[..rank].copy_from_slice(&tensor.strides[..rank]);
        if strides == [0; MAX_RANK] {
            let mut stride: usize = 1;
            for axis in (0..rank).rev() {
                strides[axis] = stride;
                stride = stride.saturating_mul(shape[axis].max(1));
            }
        }
        let reach = |sum: usize, (&len, &stride): (&usize, &usize)| {
            sum.saturating_add((len - 1).saturating_mul(stride))
        };
        let bytes: usize = match shape.contains(&0) {
            true => 0,
            false => shape
                .iter()
                .zip(&strides)
                .fold(1, reach)
                .saturating_mul(size),
        };
        if bytes > isize::MAX as usize {
            return Err(invalid(format!("`{name}` is larger than any memory")));
        }
        Ok(Self {
            name,
            dtype: tensor.dtype,
            buffer: tensor.buffer,
            offset: tensor.offset,
            bytes,
            rank,
            shape,
            strides,
        })
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape[..self.rank]
    }

    pub(crate) fn strides(&self) -> &[usize] {
        &self.strides[..self.rank]
    }

    /// Whether both are the same elements, in the same order.
    pub(crate) fn is(&self, other: &Self) -> bool {
        let identity = |t: &Self| (t.buffer, t.offset, t.dtype, t.rank, t.shape, t.strides);
        identity(self) == identity(other)
    }

    pub(crate) fn read(self, claims: &mut Claims) -> Result<Operand> {
        let ticket: Ticket = claims.read(self.name, self.buffer, self.offset, self.bytes)?;
        Ok(Operand { of: self, ticket })
    }

    pub(crate) fn write(self, claims: &mut Claims) -> Result<Operand> {
        let ticket: Ticket = claims.write(self.name, self.buffer, self.offset, self.bytes)?;
        Ok(Operand { of: self, ticket })
    }
}

/// A tensor whose range has been claimed.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub(crate) of: Described,
    pub(crate) ticket: Ticket,
}

impl Claims {
    pub(crate) fn input(
        &mut self,
        name: &'static str,
        of: Option<&amdrt_tensor>,
    ) -> Result<Operand> {
        Described::new(name, of)?.read(self)
    }

    /// An input that may be null.
    pub(crate) fn optional(
        &mut self,
        name: &'static str,
        of: Option<&amdrt_tensor>,
    ) -> Result<Option<Operand>> {
        of.map(|_| self.input(name, of)).transpose()
    }

    pub(crate) fn output(
        &mut self,
        name: &'static str,
        of: Option<&amdrt_tensor>,
    ) -> Result<Operand> {
        Described::new(name, of)?.write(self)
    }

    /// An input, or `None` if it is `out` itself, so that the work is done in place.
    pub(crate) fn input_unless(
        &mut self,
        name: &'static str,
        of: Option<&amdrt_tensor>,
        out: &Operand,
    ) -> Result<Option<Operand>> {
        let input: Described = Described::new(name, of)?;
        (!input.is(&out.of)).then(|| input.read(self)).transpose()
    }
}

impl Operand {
    pub(crate) fn expect<T: Typed>(&self) -> Result<()> {
        let Described { name, dtype, .. } = self.of;
        if dtype == T::DTYPE {
            return Ok(());
        }
        let (is, wanted): (&str, &str) = (dtype::name(dtype), dtype::name(T::DTYPE));
        Err(invalid(format!("`{name}` is {is}, and must be {wanted}")))
    }

    pub(crate) fn get<'a, T: Typed>(&self, loans: &Loans<'a>) -> Result<Tensor<'a, T>> {
        self.expect::<T>()?;
        let (shape, strides): (&[usize], &[usize]) = (self.of.shape(), self.of.strides());
        Ok(Tensor::with_strides(
            loans.view(self.ticket)?,
            shape,
            strides,
        )?)
    }

    pub(crate) fn get_mut<'a, T: Typed>(&self, loans: &mut Loans<'a>) -> Result<TensorMut<'a, T>> {
        self.expect::<T>()?;
        let (shape, strides): (&[usize], &[usize]) = (self.of.shape(), self.of.strides());
        Ok(TensorMut::with_strides(
            loans.view_mut(self.ticket)?,
            shape,
            strides,
        )?)
    }
}
