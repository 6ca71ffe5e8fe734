//! `amdrt._native`, the extension module of the Python package.
//!
//! It holds what memory safety rests on, and checks all that it is given. The package's Python
//! source adds NumPy's conventions: dtypes, views, broadcasting and allocating results.

mod device;
mod dlpack;
mod error;
mod exit;
mod graph;
mod kernel;
mod library;
mod memory;
mod pool;
mod runtime;
mod scope;
mod stream;

#[pyo3::pymodule(name = "_native", gil_used = true)]
mod native {
    #[pymodule_export]
    use crate::{
        device::{Device, devices},
        dlpack::{export_capsule, import_capsule, import_stream},
        graph::{Capture, Graph},
        kernel::{Code, Kernel},
        library::blas::gemm,
        library::fft::FftPlan,
        library::nn::{activate, cast, combine, copy, mean, norm, softmax, swiglu, top_k},
        library::transformer::{
            RopeTable, add_positions, advance, append, attention, embedding, linear, rope,
        },
        library::vision::{Convolution, Pooling, batch_norm, batch_norm_training},
        memory::{Memory, Strided, download, fill, upload},
        pool::{Pool, PoolStats},
        runtime::after_fork,
        scope::current_stream,
        stream::{Event, Stream},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
