from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, final

from typing_extensions import disjoint_base

_Extent: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | list[int]
_Sizes: TypeAlias = Sequence[int]
_Path: TypeAlias = str | PathLike[str]

__all__ = [
    "VERSION",
    "Array",
    "Capture",
    "Code",
    "Convolution",
    "Device",
    "Event",
    "FftPlan",
    "Graph",
    "Kernel",
    "Memory",
    "Pool",
    "PoolStats",
    "Pooling",
    "RopeTable",
    "Stream",
    "activate",
    "add_positions",
    "advance",
    "after_fork",
    "append",
    "attention",
    "batch_norm",
    "batch_norm_training",
    "cast",
    "combine",
    "copy",
    "current_stream",
    "devices",
    "download",
    "embedding",
    "export_capsule",
    "fill",
    "gemm",
    "import_capsule",
    "import_stream",
    "linear",
    "mean",
    "norm",
    "rope",
    "softmax",
    "swiglu",
    "top_k",
    "upload",
]

VERSION: str

@final
class Device:
    def __new__(cls, name: Device | str | None = None) -> Self: ...
    @property
    def backend(self) -> Literal["hip", "cuda", "cpu"]: ...
    @property
    def ordinal(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def wave_size(self) -> int: ...
    @property
    def compute_units(self) -> int: ...
    @property
    def total_memory(self) -> int: ...
    @property
    def max_block_threads(self) -> int: ...
    @property
    def max_shared_bytes(self) -> int: ...
    @property
    def pool(self) -> Pool: ...
    def free_memory(self) -> int: ...
    def synchronize(self) -> None: ...
    def trim(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

def devices() -> list[Device]: ...

@final
class Pool:
    limit: int | None
    def __new__(cls, device: Device | str | None = None, *, limit: int | None = None) -> Self: ...
    @property
    def device(self) -> Device: ...
    def stats(self) -> PoolStats: ...
    def trim(self) -> None: ...

@final
class PoolStats:
    @property
    def used_bytes(self) -> int: ...
    @property
    def cached_bytes(self) -> int: ...
    @property
    def peak_bytes(self) -> int: ...
    @property
    def hits(self) -> int: ...
    @property
    def misses(self) -> int: ...

@final
class Stream:
    def __new__(
        cls,
        device: Device | str | None = None,
        *,
        priority: Literal["low", "normal", "high"] = "normal",
        pool: Pool | None = None,
    ) -> Self: ...
    @property
    def device(self) -> Device: ...
    @property
    def handle(self) -> int: ...
    @property
    def is_capturing(self) -> bool: ...
    def synchronize(self) -> None: ...
    def is_idle(self) -> bool: ...
    def record(self) -> Event: ...
    def wait(self, event: Event) -> None: ...
    def fork(self) -> Stream: ...
    def join(self, other: Stream) -> None: ...
    def capture(self) -> Capture: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

def current_stream(device: Device | str | None = None) -> Stream: ...

@final
class Event:
    @property
    def device(self) -> Device: ...
    def is_complete(self) -> bool: ...
    def synchronize(self) -> None: ...
    def elapsed_since(self, start: Event) -> float: ...

@final
class Capture:
    def __enter__(self) -> Graph: ...
    def __exit__(self, kind: object, _error: object, _traceback: object, /) -> None: ...

@final
class Graph:
    @property
    def device(self) -> Device: ...
    def replay(self, stream: Stream | None = None) -> None: ...
    def close(self) -> None: ...

@final
class Kernel:
    def __call__(
        self,
        grid: _Extent,
        block: _Extent,
        args: tuple[object, ...] | list[Any],
        *,
        shared_bytes: int = 0,
        stream: Stream | None = None,
    ) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def device(self) -> Device: ...
    @property
    def parameters(self) -> list[str]: ...
    @property
    def max_block_threads(self) -> int: ...
    def occupancy(self, block_threads: int, shared_bytes: int = 0) -> int: ...

# The rest serves only the package's own source.

@final
class Code:
    @staticmethod
    def compile(
        device: Device, name: _Path, text: str | None, settings: dict[str, object]
    ) -> Code: ...
    @staticmethod
    def from_bytes(device: Device, data: bytes) -> Code: ...
    @staticmethod
    def from_file(device: Device, path: _Path) -> Code: ...
    @property
    def kernel_names(self) -> list[str]: ...
    @property
    def log(self) -> str: ...
    def kernel(self, name: str) -> Kernel: ...
    def variable(self, name: str) -> tuple[Memory, int]: ...
    def close(self) -> None: ...

@final
class Memory:
    def __new__(cls, bytes: int, device: Device | str | None, stream: Stream | None) -> Self: ...
    @property
    def closed(self) -> bool: ...
    def close(self) -> None: ...

@disjoint_base
class Array:
    def __new__(
        cls,
        memory: Memory,
        dtype: str,
        shape: _Sizes,
        strides: _Sizes | None,
        offset: int,
        writable: bool,
    ) -> Self: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def itemsize(self) -> int: ...
    @property
    def device(self) -> Device: ...
    @property
    def ptr(self) -> int: ...
    @property
    def is_contiguous(self) -> bool: ...
    @property
    def is_writable(self) -> bool: ...
    @property
    def _memory(self) -> Memory: ...
    @property
    def _dtype(self) -> str: ...
    @property
    def _steps(self) -> tuple[int, ...]: ...
    @property
    def _offset(self) -> int: ...
    def _overlaps(self, other: Array) -> bool: ...

@final
class FftPlan:
    def __new__(
        cls, device: Device, shape: _Sizes, batch: int, real: bool, double: bool, norm: str
    ) -> Self: ...
    def run(self, x: Array | None, out: Array, inverse: bool, stream: Stream | None) -> None: ...

@final
class RopeTable:
    def __new__(
        cls, device: Device, pairing: str, size: int, base: float, frequencies: list[float] | None
    ) -> Self: ...

@final
class Convolution:
    def __new__(
        cls,
        stride: _Sizes,
        padding: _Sizes,
        dilation: _Sizes,
        groups: int,
        tf32: bool,
        engine: str | None,
    ) -> Self: ...
    def output_shape(self, x: _Sizes, weight: _Sizes) -> list[int]: ...
    def forward(
        self,
        x: Array,
        weight: Array,
        bias: Array | None,
        residual: Array | None,
        relu: bool,
        out: Array,
        stream: Stream | None,
    ) -> None: ...
    def backward(
        self, of_weight: bool, a: Array, b: Array, out: Array, stream: Stream | None
    ) -> None: ...

@final
class Pooling:
    def __new__(
        cls,
        window: _Sizes,
        stride: _Sizes,
        padding: _Sizes,
        ceil_mode: bool,
        count_padding: bool,
        engine: str | None,
    ) -> Self: ...
    def output_shape(self, x: _Sizes) -> list[int]: ...
    def run(self, x: Array, average: bool, out: Array, stream: Stream | None) -> None: ...

def after_fork() -> None: ...
def upload(data: Any, out: Array, stream: Stream | None) -> None: ...
def download(x: Array, out: Any, stream: Stream | None) -> None: ...
def fill(out: Array, value: bytes, stream: Stream | None) -> None: ...
def export_capsule(array: Array, stream: int | None, versioned: bool, copied: bool) -> Any: ...
def import_stream(code: tuple[int, int], stream: Stream | None) -> int | None: ...
def import_capsule(
    capsule: Any, bare: bool, stream: Stream | None
) -> tuple[Memory, str, list[int], list[int], int, bool]: ...
def gemm(
    a: Array,
    b: Array,
    out: Array,
    factors: Sequence[tuple[float, float]],
    tf32: bool,
    stream: Stream | None,
) -> None: ...
def copy(x: Array, out: Array, stream: Stream | None) -> None: ...
def cast(x: Array, out: Array, stream: Stream | None) -> None: ...
def activate(x: Array | None, name: str | None, out: Array, stream: Stream | None) -> None: ...
def combine(
    a: Array | None,
    operation: str,
    b: Array,
    then: str | None,
    out: Array,
    stream: Stream | None,
) -> None: ...
def swiglu(gate: Array, up: Array, out: Array, stream: Stream | None) -> None: ...
def softmax(x: Array, log: bool, out: Array, stream: Stream | None) -> None: ...
def norm(
    x: Array,
    kind: tuple[bool, float],
    weight: Array | None,
    bias: Array | None,
    branch_bias: Array | None,
    residual: Array | None,
    out: Array | None,
    stream: Stream | None,
) -> None: ...
def mean(x: Array, axis: int, out: Array, stream: Stream | None) -> None: ...
def top_k(x: Array, values: Array | None, ids: Array, stream: Stream | None) -> None: ...
def embedding(ids: Array, table: Array, out: Array, stream: Stream | None) -> None: ...
def add_positions(
    x: Array, table: Array, positions: Array | None, start: int, stream: Stream | None
) -> None: ...
def append(
    x: Array, cache: Array, positions: Array | None, start: int, stream: Stream | None
) -> None: ...
def advance(positions: Array, tokens: int, stream: Stream | None) -> None: ...
def linear(
    x: Array,
    weight: Array,
    bias: Array | None,
    norm: tuple[bool, float] | None,
    norm_weight: Array | None,
    norm_bias: Array | None,
    then: str | None,
    accumulate: bool,
    out: Array,
    stream: Stream | None,
) -> None: ...
def rope(
    x: Array | None,
    table: RopeTable,
    positions: Array | None,
    start: int,
    out: Array,
    stream: Stream | None,
) -> None: ...
def attention(
    q: Array,
    k: Array,
    v: Array,
    k_cache: Array | None,
    v_cache: Array | None,
    scale: float | None,
    causal: bool,
    key_mask: Array | None,
    positions: Array | None,
    start: int | None,
    out: Array,
    stream: Stream | None,
) -> None: ...
def batch_norm(
    x: Array,
    weight: Array,
    bias: Array,
    mean: Array,
    variance: Array,
    epsilon: float,
    engine: str | None,
    out: Array,
    stream: Stream | None,
) -> None: ...
def batch_norm_training(
    x: Array,
    weight: Array,
    bias: Array,
    running_mean: Array | None,
    running_variance: Array | None,
    saved_mean: Array,
    saved_inverse_deviation: Array,
    momentum: float,
    epsilon: float,
    engine: str | None,
    out: Array,
    stream: Stream | None,
) -> None: ...
