//! What compiled kernels take and use: parameters, registers, memory and occupancy.
//!
//! [`Binary::kernels`](crate::Binary::kernels) reads all of it from the file, with no GPU present.
//!
//! ```
//! use amdrt::Source;
//!
//! let source = Source::new("k.hip", "__global__ void k(int n, const float *x) {}");
//! let binary = source.compile(&"cpu:wave32".parse()?)?;
//! let kernel = &binary.kernels()[0];
//! assert_eq!(kernel.parameters()[1].type_name().as_deref(), Some("const f32*"));
//! // Only GPU code counts registers.
//! assert_eq!(kernel.vector_registers(), None);
//! # Ok::<(), amdrt::Error>(())
//! ```

mod occupancy;

use super::{Class, Element, KernelInfo, Param, ParamType, Target};

pub use occupancy::{Limit, Occupancy};

/// What an object file says that a kernel uses. What it does not say is `None`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Resources {
    pub(super) vector_registers: Option<u32>,
    pub(super) accumulator_registers: Option<u32>,
    pub(super) scalar_registers: Option<u32>,
    pub(super) shared_bytes: Option<u32>,
    pub(super) scratch_bytes: Option<u32>,
    pub(super) has_dynamic_stack: bool,
    pub(super) vector_spills: Option<u32>,
    pub(super) scalar_spills: Option<u32>,
    pub(super) wave_size: Option<u32>,
    pub(super) max_block_size: Option<u32>,
    /// On RDNA, whether a block may spread over a pair of compute units.
    pub(super) uses_unit_pairs: bool,
}

/// One kernel of a [`Binary`](crate::Binary), for one target.
///
/// A figure is `None` where the format does not hold it: AMD code objects have them all, cubins
/// have some, and PTX and code for the CPU have hardly any.
#[derive(Clone, Debug)]
pub struct KernelReport {
    target: Target,
    name: String,
    symbol: String,
    parameters: Vec<ParameterReport>,
    resources: Resources,
}

impl KernelReport {
    pub(super) fn new(target: &Target, name: &str, kernel: &KernelInfo) -> Self {
        Self {
            target: target.clone(),
            name: name.to_owned(),
            symbol: kernel.symbol.to_string_lossy().into_owned(),
            parameters: kernel.params.iter().copied().map(ParameterReport).collect(),
            resources: kernel.resources,
        }
    }

    /// The target that this code is for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The name under which it can be looked up.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its symbol, which is mangled unless the kernel is `extern "C"`.
    pub fn symbol(&self) -> &str {
        &self.symbol
    }

    /// Its parameters, without those that the runtime adds.
    pub fn parameters(&self) -> &[ParameterReport] {
        &self.parameters
    }

    /// The registers of each thread: VGPRs on AMD GPUs, where the count includes any AGPRs.
    pub fn vector_registers(&self) -> Option<u32> {
        self.resources.vector_registers
    }

    /// The AGPRs of each thread, on processors that have them.
    pub fn accumulator_registers(&self) -> Option<u32> {
        self.resources.accumulator_registers
    }

    /// The SGPRs of each wave.
    pub fn scalar_registers(&self) -> Option<u32> {
        self.resources.scalar_registers
    }

    /// The static shared memory (LDS) of each block.
    pub fn shared_bytes(&self) -> Option<u32> {
        self.resources.shared_bytes
    }

    /// The scratch (local) memory of each thread, which holds spills, calls' frames and arrays
    /// that are indexed at run time.
    pub fn scratch_bytes(&self) -> Option<u32> {
        self.resources.scratch_bytes
    }

    /// Whether it may need more than [`scratch_bytes`](Self::scratch_bytes), as with recursion.
    pub fn has_dynamic_stack(&self) -> bool {
        self.resources.has_dynamic_stack
    }

    /// How many VGPRs the compiler spilled, to scratch memory or to AGPRs.
    pub fn vector_spills(&self) -> Option<u32> {
        self.resources.vector_spills
    }

    /// How many SGPRs the compiler spilled. They go to lanes of VGPRs, and cost little.
    pub fn scalar_spills(&self) -> Option<u32> {
        self.resources.scalar_spills
    }

    /// The number of lanes in each wave.
    pub fn wave_size(&self) -> u32 {
        self.resources
            .wave_size
            .unwrap_or_else(|| self.target.default_wave_size())
    }

    /// The most threads that a block may have, as `__launch_bounds__` sets it.
    pub fn max_block_size(&self) -> Option<u32> {
        self.resources.max_block_size
    }

    /// How full it keeps the GPU, in blocks of `block_size` threads that each have
    /// `dynamic_shared_bytes` beyond their static shared memory.
    ///
    /// It is known for AMD processors from gfx8 to gfx1201, and for a block size that the kernel
    /// allows.
    pub fn occupancy(&self, block_size: u32, dynamic_shared_bytes: u32) -> Option<Occupancy> {
        occupancy::of(
            self.target.amd_processor()?,
            &self.resources,
            block_size,
            dynamic_shared_bytes,
        )
    }
}

/// One parameter of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct ParameterReport(pub(crate) Param);

impl ParameterReport {
    /// Where it starts among the kernel's arguments, in bytes.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// For a pointer, the size in bytes of what it points to, as far as the file tells.
    pub fn pointee_size(&self) -> Option<usize> {
        match self.0.ty {
            ParamType::Pointer { element, .. } if element.size > 0 => Some(element.size),
            _ => None,
        }
    }

    /// Its type as far as the file tells, such as `u32`, `const f16*`, `struct` or `void*`. Code
    /// that amdrt did not compile tells at most that it is a pointer.
    pub fn type_name(&self) -> Option<String> {
        let name = |element: Element| match element.class {
            Class::Unknown => "void".to_owned(),
            Class::Bool => "bool".to_owned(),
            Class::Char => "char".to_owned(),
            Class::BFloat => "bf16".to_owned(),
            Class::Aggregate => "struct".to_owned(),
            Class::Signed => format!("i{}", element.size * 8),
            Class::Unsigned => format!("u{}", element.size * 8),
            Class::Float => format!("f{}", element.size * 8),
        };
        match self.0.ty {
            ParamType::Value(element) if element.class != Class::Unknown => Some(name(element)),
            ParamType::Value(_) | ParamType::Unknown => None,
            ParamType::Pointer { element, constant } => {
                let prefix: &str = if constant == Some(true) { "const " } else { "" };
                Some(format!("{prefix}{}*", name(element)))
            }
        }
    }
}
