"""The host's time for each call, beside CuPy's, on an NVIDIA GPU: python launch.py

Both libraries run the same source on a stream of their own, in alternating rounds of one process.
A round is short enough for the driver's queue not to fill. The figures are medians over the rounds.
"""

import statistics
import time
from collections.abc import Callable

import cupy
import numpy as np

import amdrt

SOURCE = """
extern "C" __global__ void nothing() {}
extern "C" __global__ void scale(unsigned n, float factor, const float* x, float* y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = factor * x[i];
}"""
CALLS, ROUNDS, SIZE, GRAPH_LAUNCHES = 200, 201, 256, 10

Call = Callable[[], object]


def microseconds(call: Call, wait: Call) -> float:
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    elapsed = time.perf_counter() - start
    wait()
    return elapsed / CALLS * 1e6


def with_amdrt(host: np.ndarray) -> dict[str, Call]:
    module, stream = amdrt.Module(SOURCE), amdrt.current_stream()
    nothing, scale = module.kernel("nothing"), module.kernel("scale")
    x, y, product = amdrt.asarray(host), amdrt.zeros(SIZE), amdrt.zeros((16, 16))
    matrix = x.reshape(16, 16)
    with amdrt.capture() as graph:
        for _ in range(GRAPH_LAUNCHES):
            scale((1,), (SIZE,), (SIZE, 2.0, x, y))
    graph.replay()
    np.testing.assert_array_equal(y.numpy(), 2 * host)

    def launch_and_wait() -> None:
        scale((1,), (SIZE,), (SIZE, 2.0, x, y))
        stream.synchronize()

    return {
        "launch, no arguments": lambda: nothing((1,), (1,), ()),
        "launch, four arguments": lambda: scale((1,), (SIZE,), (SIZE, 2.0, x, y)),
        "launch and wait": launch_and_wait,
        "replay of ten launches": graph.replay,
        "allocate and free": lambda: amdrt.empty(SIZE, "float32"),
        "x + x": lambda: x + x,
        "16 x 16 matmul": lambda: amdrt.matmul(matrix, matrix, out=product),
        "1 KiB to NumPy": x.numpy,
    }


def with_cupy(host: np.ndarray) -> dict[str, Call]:
    module, stream = cupy.RawModule(code=SOURCE), cupy.cuda.get_current_stream()
    nothing, scale = module.get_function("nothing"), module.get_function("scale")
    x, y, product = cupy.asarray(host), cupy.zeros(SIZE, "f4"), cupy.zeros((16, 16), "f4")
    matrix = x.reshape(16, 16)
    # CuPy needs typed scalars. They are made once, outside the timed calls.
    n, factor = np.uint32(SIZE), np.float32(2)
    stream.begin_capture()
    for _ in range(GRAPH_LAUNCHES):
        scale((1,), (SIZE,), (n, factor, x, y))
    graph = stream.end_capture()
    graph.launch()
    np.testing.assert_array_equal(y.get(), 2 * host)

    def launch_and_wait() -> None:
        scale((1,), (SIZE,), (n, factor, x, y))
        stream.synchronize()

    return {
        "launch, no arguments": lambda: nothing((1,), (1,), ()),
        "launch, four arguments": lambda: scale((1,), (SIZE,), (n, factor, x, y)),
        "launch and wait": launch_and_wait,
        "replay of ten launches": graph.launch,
        "allocate and free": lambda: cupy.empty(SIZE, "float32"),
        "x + x": lambda: x + x,
        "16 x 16 matmul": lambda: cupy.matmul(matrix, matrix, out=product),
        "1 KiB to NumPy": x.get,
    }


def main() -> None:
    host = np.arange(SIZE, dtype=np.float32)
    with amdrt.Stream("cuda:0") as ours, cupy.cuda.Stream(non_blocking=True) as theirs:
        sides = [(with_amdrt(host), ours.synchronize), (with_cupy(host), theirs.synchronize)]
        print(f"{ours.device.name}, amdrt {amdrt.__version__}, CuPy {cupy.__version__}")
        print(f"{'microseconds':24}{'amdrt':>8}{'CuPy':>8}")
        for name in sides[0][0]:
            times: list[list[float]] = [[], []]
            for number in range(ROUNDS):
                for side in (0, 1) if number % 2 else (1, 0):
                    calls, wait = sides[side]
                    times[side].append(microseconds(calls[name], wait))
            print(f"{name:24}" + "".join(f"{statistics.median(t):8.2f}" for t in times))


if __name__ == "__main__":
    main()
