from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, final

from typing_extensions import disjoint_base

_Extent: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | list[int]
_Sizes: TypeAlias = Sequence[int]
_Path: TypeAlias = str | PathLike[str]

__all__ = [
    "VERSION",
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
    "Strided",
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
class Strided:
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
    def _overlaps(self, other: Strided) -> bool: ...

@final
class FftPlan:
    def __new__(
        cls, device: Device, shape: _Sizes, batch: int, real: bool, double: bool, norm: str
    ) -> Self: ...
    def run(
        self, x: Strided | None, out: Strided, inverse: bool, stream: Stream | None
    ) -> None: ...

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
        x: Strided,
        weight: Strided,
        bias: Strided | None,
        residual: Strided | None,
        relu: bool,
        out: Strided,
        stream: Stream | None,
    ) -> None: ...
    def backward(
        self, of_weight: bool, a: Strided, b: Strided, out: Strided, stream: Stream | None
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
    def run(self, x: Strided, average: bool, out: Strided, stream: Stream | None) -> None: ...

def after_fork() -> None: ...
def upload(data: Any, out: Strided, stream: Stream | None) -> None: ...
def download(x: Strided, out: Any, stream: Stream | None) -> None: ...
def fill(out: Strided, value: bytes, stream: Stream | None) -> None: ...
def export_capsule(array: Strided, stream: int | None, versioned: bool, copied: bool) -> Any: ...
def import_stream(code: tuple[int, int], stream: Stream | None) -> int | None: ...
def import_capsule(
    capsule: Any, bare: bool, stream: Stream | None
) -> tuple[Memory, str, list[int], list[int], int, bool]: ...
def gemm(
    a: Strided,
    b: Strided,
    out: Strided,
    factors: Sequence[tuple[float, float]],
    tf32: bool,
    stream: Stream | None,
) -> None: ...
def copy(x: Strided, out: Strided, stream: Stream | None) -> None: ...
def cast(x: Strided, out: Strided, stream: Stream | None) -> None: ...
def activate(x: Strided | None, name: str | None, out: Strided, stream: Stream | None) -> None: ...
def combine(
    a: Strided | None,
    operation: str,
    b: Strided,
    then: str | None,
    out: Strided,
    stream: Stream | None,
) -> None: ...
def swiglu(gate: Strided, up: Strided, out: Strided, stream: Stream | None) -> None: ...
def softmax(x: Strided, log: bool, out: Strided, stream: Stream | None) -> None: ...
def norm(
    x: Strided,
    kind: tuple[bool, float],
    weight: Strided | None,
    bias: Strided | None,
    branch_bias: Strided | None,
    residual: Strided | None,
    out: Strided | None,
    stream: Stream | None,
) -> None: ...
def mean(x: Strided, axis: int, out: Strided, stream: Stream | None) -> None: ...
def top_k(x: Strided, values: Strided | None, ids: Strided, stream: Stream | None) -> None: ...
def embedding(ids: Strided, table: Strided, out: Strided, stream: Stream | None) -> None: ...
def add_positions(
    x: Strided, table: Strided, positions: Strided | None, start: int, stream: Stream | None
) -> None: ...
def append(
    x: Strided, cache: Strided, positions: Strided | None, start: int, stream: Stream | None
) -> None: ...
def advance(positions: Strided, tokens: int, stream: Stream | None) -> None: ...
def linear(
    x: Strided,
    weight: Strided,
    bias: Strided | None,
    norm: tuple[bool, float] | None,
    norm_weight: Strided | None,
    norm_bias: Strided | None,
    then: str | None,
    accumulate: bool,
    out: Strided,
    stream: Stream | None,
) -> None: ...
def rope(
    x: Strided | None,
    table: RopeTable,
    positions: Strided | None,
    start: int,
    out: Strided,
    stream: Stream | None,
) -> None: ...
def attention(
    q: Strided,
    k: Strided,
    v: Strided,
    k_cache: Strided | None,
    v_cache: Strided | None,
    scale: float | None,
    causal: bool,
    key_mask: Strided | None,
    positions: Strided | None,
    start: int | None,
    out: Strided,
    stream: Stream | None,
) -> None: ...
def batch_norm(
    x: Strided,
    weight: Strided,
    bias: Strided,
    mean: Strided,
    variance: Strided,
    epsilon: float,
    engine: str | None,
    out: Strided,
    stream: Stream | None,
) -> None: ...
def batch_norm_training(
    x: Strided,
    weight: Strided,
    bias: Strided,
    running_mean: Strided | None,
    running_variance: Strided | None,
    saved_mean: Strided,
    saved_inverse_deviation: Strided,
    momentum: float,
    epsilon: float,
    engine: str | None,
    out: Strided,
    stream: Stream | None,
) -> None: ...
