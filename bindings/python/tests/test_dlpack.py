"""Sharing memory through DLPack, with NumPy and with a producer and a consumer of our own."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import amdrt
from foreign import DEVICE, Consumer, Memory, Producer
from support import BACKEND, ForeignStream, assert_same


def pooled():
    pool = amdrt.Pool()
    return pool, amdrt.Stream(pool=pool)


@pytest.mark.parametrize("version", [None, (1, 0), (1, 3)])
def test_an_import_shares_memory_with_its_strides_and_offset(version):
    memory = Memory(range(12))
    producer = Producer(memory, (2, 2), (1, 4), version=version, byte_offset=20)
    x = amdrt.from_dlpack(producer)
    assert (x.ptr, x.device, x.tolist()) == (memory.address + 20, amdrt.Device(), [[5, 9], [6, 10]])
    x[:, 1].fill(-1)
    amdrt.synchronize()
    assert memory.read() == [0, 1, 2, 3, 4, 5, 6, 7, 8, -1, -1, 11]
    assert producer.deleted == 0
    del x
    amdrt.synchronize()
    assert producer.deleted == 1


def test_an_import_may_have_no_axes_or_no_elements():
    assert amdrt.from_dlpack(Producer(Memory([4]), ())).item() == 4
    assert amdrt.from_dlpack(Producer(Memory([4]), (0, 3), data=None)).numpy().shape == (0, 3)


def test_a_read_only_import_stays_so(module):
    x = amdrt.from_dlpack(Producer(Memory([1, 2]), (2,), flags=1))
    for write in (lambda: x[:1].fill(0), lambda: module.kernel("increment")(1, 2, (x,))):
        with pytest.raises(ValueError, match="read-only"):
            write()
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()
    consumer = Consumer(x.__dlpack__(max_version=(1, 0)))
    assert consumer.managed.flags == 1
    consumer.delete()
    assert amdrt.from_dlpack(x, copy=True).is_writable


@pytest.mark.parametrize(
    ("shape", "strides", "fields"),
    [
        ((2,), (-1,), {"byte_offset": 4}),
        ((2,), None, {"byte_offset": 1}),
        ((2,), None, {"byte_offset": 2**64 - 4}),
        ((-2,), None, {}),
        ((2**62, 8), None, {}),
        ((4,), (2**62,), {}),
        ((2,), None, {"data": None}),
        ((2,), None, {"ndim": 33}),
        ((2,), None, {"ndim": -1}),
        ((2,), None, {"lanes": 2}),
        ((2,), None, {"bits": 4}),
        ((2,), None, {"device": (8, 0)}),
        ((2,), None, {"version": (2, 0)}),
    ],
)
def test_a_tensor_that_cannot_be_used_is_refused_and_deleted(shape, strides, fields):
    producer = Producer(Memory([1, 2, 3]), shape, strides, **fields)
    with pytest.raises((BufferError, amdrt.InvalidArgumentError)):
        amdrt.from_dlpack(producer)
    assert producer.deleted == 1


def test_a_capsule_is_consumed_once():
    capsule = amdrt.asarray([1, 2]).__dlpack__()
    assert amdrt.from_dlpack(capsule).tolist() == [1, 2]
    with pytest.raises(BufferError, match="consumed"):
        amdrt.from_dlpack(capsule)
    with pytest.raises(TypeError, match="DLPack"):
        amdrt.from_dlpack([1, 2])


def test_a_deleter_may_use_amdrt():
    producer, other, seen = Producer(Memory([1]), (1,)), amdrt.asarray([5]), []
    producer.on_delete = lambda: seen.append(other.tolist())
    amdrt.from_dlpack(producer).close()
    amdrt.synchronize()
    assert seen == [[5]]


def test_work_and_graphs_keep_an_import(module):
    memory = Memory([1, 2])
    producer = Producer(memory, (2,))
    with amdrt.from_dlpack(producer) as x, amdrt.capture() as graph:
        module.kernel("increment")(1, 2, (x,))
    amdrt.synchronize()
    assert producer.deleted == 0
    graph.replay()
    graph.close()
    amdrt.synchronize()
    assert (producer.deleted, memory.read()) == (1, [2, 3])


def test_two_imports_of_one_memory_are_ordered_and_checked_as_one(gate, scale):
    memory, late = Memory(range(6)), amdrt.Stream()
    front = amdrt.from_dlpack(Producer(memory, (4,)))
    back = amdrt.from_dlpack(Producer(memory, (4,), byte_offset=8))
    with pytest.raises(amdrt.AliasError):
        scale(1, 4, (4, 1, front.view("float32"), back.view("float32")))
    gate.delay(late)
    front.fill(9, stream=late)
    del front
    assert back.tolist() == [9, 9, 4, 5]


def test_a_replay_on_one_import_is_ordered_against_another_threads_use_of_the_other():
    host = np.zeros(1 << 20, np.float32)
    written, read = amdrt.from_dlpack(host), amdrt.from_dlpack(host)
    stream, done = amdrt.Stream("cpu"), threading.Event()
    with stream.capture() as graph:
        written.fill(1)
        written.fill(2)
    graph.replay(stream)

    def replay():
        while not done.is_set():
            graph.replay(stream)
            stream.synchronize()

    with ThreadPoolExecutor(1) as threads:
        replaying = threads.submit(replay)
        try:
            least = [read.numpy().min() for _ in range(40)]
        finally:
            done.set()
        replaying.result()
    assert least == [2] * 40


def test_our_array_is_known_when_it_comes_back(gate):
    x, late = amdrt.zeros(4, "int32"), amdrt.Stream()
    consumer = Consumer(x.__dlpack__())
    back = amdrt.from_dlpack(Producer(consumer, (2,), byte_offset=8))
    consumer.delete()
    gate.delay(late)
    x.fill(3, stream=late)
    x.close()
    assert back.tolist() == [3, 3]


@pytest.mark.parametrize("max_version", [None, (0, 8), (1, 0), (2, 0)])
def test_an_export_describes_the_array(max_version):
    x = amdrt.zeros((4, 6), amdrt.bfloat16)[1:, ::2].T
    consumer = Consumer(x.__dlpack__(max_version=max_version))
    tensor = consumer.tensor
    assert consumer.versioned == (max_version in [(1, 0), (2, 0)])
    assert tuple(tensor.device) == x.__dlpack_device__() == DEVICE
    assert (tensor.ndim, tensor.shape[:2], tensor.strides[:2]) == (2, [3, 3], [2, 6])
    assert (consumer.address, tensor.code, tensor.bits, tensor.lanes) == (x.ptr, 4, 16, 1)
    consumer.delete()


def test_an_export_can_be_a_copy_here_or_on_the_cpu():
    x = amdrt.asarray([1.0, 2.0])
    consumer = Consumer(x.__dlpack__(max_version=(1, 0), copy=True))
    assert (consumer.address != x.ptr, consumer.managed.flags) == (True, 2)
    consumer.delete()
    assert np.from_dlpack(x, device="cpu").tolist() == [1, 2]
    with pytest.raises(BufferError):
        x.__dlpack__(dl_device=(4, 0))


def test_an_export_keeps_its_memory_until_it_is_deleted_on_any_thread():
    pool, stream = pooled()
    with amdrt.zeros(128, stream=stream) as x:
        consumer, never_consumed = Consumer(x.__dlpack__()), x.__dlpack__(stream=-1)
    del never_consumed
    amdrt.synchronize()
    assert pool.stats().used_bytes == 512
    thread = threading.Thread(target=consumer.delete)
    thread.start()
    thread.join()
    amdrt.synchronize()
    assert pool.stats().used_bytes == 0


def test_the_stream_argument_follows_each_vendors_convention():
    x = amdrt.zeros(1)
    allowed = {"cpu": [None, -1], "hip": [None, -1, 0], "cuda": [None, -1, 1, 2]}[BACKEND]
    for stream in (None, -2, -1, 0, 1, 2, 3):
        if stream in allowed:
            Consumer(x.__dlpack__(stream=stream)).delete()
        else:
            with pytest.raises(ValueError, match="stream"):
                x.__dlpack__(stream=stream)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64", "complex64"])
def test_numpy_shares_memory_with_the_cpu_both_ways(dtype):
    host = np.zeros((3, 4), dtype)
    x = amdrt.from_dlpack(host.T[1:])
    x.fill(1)
    back = np.from_dlpack(x)
    assert (x.device, back.strides) == (amdrt.Device("cpu"), host.T.strides)
    assert np.shares_memory(back, host)
    assert host.tolist() == [[0, 1, 1, 1]] * 3


def test_numpy_arrays_are_kept_alive_and_then_let_go():
    host = np.arange(4)
    alive, x = weakref.ref(host), amdrt.from_dlpack(host)
    del host
    gc.collect()
    assert_same(x, np.arange(4))
    del x
    amdrt.synchronize("cpu")
    assert alive() is None


def test_copies_between_overlapping_numpy_and_imported_memory_are_whole():
    host, expected = np.arange(1 << 21), np.arange(1 << 21)
    x = amdrt.from_dlpack(host)
    x[1:] = host[:-1]
    x[:-1].numpy(out=host[1:])
    np.testing.assert_array_equal(host[2:], expected[:-2])


def test_numpy_broadcasts_are_read_only_and_reversals_refused():
    x = amdrt.from_dlpack(np.broadcast_to(np.arange(2), (2, 2)))
    assert (x.is_writable, x.tolist()) == (False, [[0, 1], [0, 1]])
    with pytest.raises(BufferError, match="negative stride"):
        amdrt.from_dlpack(np.arange(3)[::-1])


if BACKEND == "cpu":

    def test_an_export_waits_for_our_work(gate):
        x, late = amdrt.zeros(2), amdrt.Stream()
        gate.delay(late)
        x.fill(5, stream=late)
        assert np.from_dlpack(x).tolist() == [5, 5]

else:

    def as_argument(stream):
        return stream.handle or {"hip": 0, "cuda": 1}[BACKEND]

    @pytest.mark.parametrize("null", [False, True])
    def test_a_consumers_stream_waits_for_our_work(gate, null):
        x, late = amdrt.zeros(2, "int32"), amdrt.Stream()
        seen, theirs = Memory([0, 0]), ForeignStream(null)
        gate.delay(late)
        x.fill(5, stream=late)
        consumer = Consumer(x.__dlpack__(stream=as_argument(theirs)))
        theirs.copy(consumer.address, seen.address, 8)
        theirs.synchronize()
        consumer.delete()
        assert seen.read() == [5, 5]

    def test_all_our_streams_wait_for_a_producers_work(gate):
        memory, other = Memory([0, 0]), amdrt.Stream()
        producer = Producer(memory, (2,))
        producer.stream = ForeignStream()
        # A stream's first copy can wait for every stream, which would hide a missing order.
        amdrt.zeros(2, stream=other).numpy(stream=other)
        producer.stream.fill(memory.address, 0, 2)
        producer.stream.synchronize()
        gate.delay(producer.stream)
        producer.stream.fill(memory.address, 6, 2)
        assert amdrt.from_dlpack(producer).numpy(stream=other).tolist() == [6, 6]

    @pytest.mark.parametrize("null", [False, True])
    def test_memory_is_not_reused_under_a_consumers_pending_work(gate, null):
        (pool, stream), seen, theirs = pooled(), Memory([0, 0]), ForeignStream(null)
        pool.limit = 512
        with amdrt.full(2, 5, "int32", stream=stream) as x:
            consumer = Consumer(x.__dlpack__(stream=as_argument(theirs)))
        address = consumer.address
        gate.delay(theirs)
        theirs.copy(address, seen.address, 8)
        consumer.delete()
        assert amdrt.full(2, 7, "int32", stream=stream).ptr == address
        stream.synchronize()
        theirs.synchronize()
        assert seen.read() == [5, 5]

    def test_memory_that_is_held_back_does_not_pile_up():
        (pool, stream), theirs = pooled(), ForeignStream()
        for _ in range(600):
            Consumer(amdrt.empty(1, stream=stream).__dlpack__(stream=theirs.handle)).delete()
        # 256 are held back, and a pool would rather grow by a few blocks than wait for busy ones.
        assert pool.stats().peak_bytes < 300 * 512

    def test_asarray_shares_a_tensor_that_is_on_the_gpu():
        memory = Memory([1, 2])
        assert amdrt.asarray(Producer(memory, (2,))).ptr == memory.address
