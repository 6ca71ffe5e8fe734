//! Where an array's elements lie in its memory.

use std::ops::Range;

use super::DType;
use crate::error::{Result, invalid};

pub const MAX_AXES: usize = 32;

/// A layout whose size in bytes, and whose end, fit in an `isize`.
#[derive(Clone, Debug)]
pub struct Layout {
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// In elements.
    pub strides: Vec<usize>,
    /// From the first element to the end of the last. It is `0..0` if there are none.
    pub bytes: Range<usize>,
    pub len: usize,
    /// Whether the elements lie in row-major order, with no gaps.
    pub is_contiguous: bool,
}

impl Layout {
    /// With no `strides` it is contiguous. `offset` is in bytes.
    pub fn new(
        dtype: DType,
        shape: Vec<usize>,
        strides: Option<Vec<usize>>,
        offset: usize,
    ) -> Result<Self> {
        if shape.len() > MAX_AXES {
            let message = format!("an array has at most {MAX_AXES} axes, not {}", shape.len());
            return Err(invalid(message));
        }
        let fitting = |bytes: Option<usize>| {
            let bytes = bytes.filter(|&bytes| isize::try_from(bytes).is_ok());
            bytes.ok_or_else(|| invalid(format!("an array of shape {shape:?} is too large")))
        };
        let mut dense = vec![0; shape.len()];
        let mut step = dtype.size;
        for (stride, &size) in dense.iter_mut().zip(&shape).rev() {
            *stride = step / dtype.size;
            step = fitting(step.checked_mul(size.max(1)))?;
        }
        let len: usize = shape.iter().product();
        let mut strides = strides.filter(|_| len > 0).unwrap_or_else(|| dense.clone());
        if strides.len() != shape.len() {
            return Err(invalid("an array has one stride for each axis"));
        }
        let mut end = fitting(offset.checked_add(dtype.size))?;
        for (axis, &size) in shape.iter().enumerate() {
            // No step is ever taken along an axis of one element.
            if size == 1 {
                strides[axis] = dense[axis];
            }
            let reach = (size.saturating_sub(1) * dtype.size).checked_mul(strides[axis]);
            end = fitting(reach.and_then(|reach| end.checked_add(reach)))?;
        }
        Ok(Self {
            dtype,
            bytes: if len == 0 { 0..0 } else { offset..end },
            len,
            is_contiguous: strides == dense,
            shape,
            strides,
        })
    }

    pub fn require_contiguous(&self) -> Result {
        match self.is_contiguous {
            true => Ok(()),
            false => Err(invalid("the array must be contiguous")),
        }
    }
}
