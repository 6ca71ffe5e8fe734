"""Devices, streams, events, pools and graphs."""

import os
import pickle

import pytest

import amdrt
from support import BACKEND


def test_the_default_device_is_the_one_that_was_asked_for():
    device = amdrt.Device()
    assert os.environ.get("AMDRT_DEVICE", BACKEND).startswith(device.backend)
    assert device.target.startswith(os.environ.get("AMDRT_SIM_GFX", ""))
    assert device in amdrt.devices() and {amdrt.Device(str(device))} == {device}
    assert device.wave_size in (32, 64) and 0 < device.free_memory() <= device.total_memory
    with pytest.raises(amdrt.Error) as caught:
        amdrt.Device("hip:4000")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_with_blocks_choose_the_device_and_the_stream():
    default, stream = amdrt.current_stream(), amdrt.Stream(priority="high")
    with stream:
        assert amdrt.current_stream() == stream != default
        with amdrt.Device("cpu") as cpu:
            assert amdrt.zeros(1).device == cpu
            assert amdrt.current_stream(stream.device) == stream
    assert amdrt.current_stream() == default
    with pytest.raises(ValueError, match="priority"):
        amdrt.Stream(priority="urgent")


def test_streams_that_share_an_array_are_ordered(gate):
    x, late = amdrt.zeros(2), amdrt.Stream()
    gate.delay(late)
    x.fill(1, stream=late)
    assert x.tolist() == [1, 1]


def test_events_and_joins_follow_their_streams(gate):
    first, second, third = (amdrt.Stream() for _ in range(3))
    start = first.record()
    gate.delay(first)
    end = first.record()
    second.wait(end)
    third.join(second)
    third.fork().synchronize()
    assert end.is_complete()
    assert end.elapsed_since(start) >= 0


def test_a_closed_stream_raises_and_its_work_still_runs():
    stream = amdrt.Stream()
    x = amdrt.ones(2, stream=stream)
    stream.close()
    for use in (stream.synchronize, stream.__enter__, lambda: x.fill(0, stream=stream)):
        with pytest.raises(amdrt.ClosedError):
            use()
    assert x.tolist() == [1, 1]
    with pytest.raises(ValueError, match="default"):
        amdrt.current_stream().close()


def test_a_pool_caches_and_keeps_to_its_limit():
    pool = amdrt.Pool(limit=1 << 20)
    with amdrt.Stream(pool=pool):
        amdrt.zeros(1024)
        x = amdrt.zeros(1024)
        stats = pool.stats()
        assert (stats.used_bytes, stats.hits, stats.misses) == (4096, 1, 1)
        x.close()
        assert pool.stats().cached_bytes == 4096
        with pytest.raises(amdrt.OutOfMemoryError, match="limit"):
            amdrt.zeros(1 << 20)
    pool.trim()
    assert (pool.stats().cached_bytes, pool.limit) == (0, 1 << 20)


def test_a_capture_records_and_each_replay_runs(module):
    increment, stream = module.kernel("increment"), amdrt.Stream()
    x, y = amdrt.zeros(2, "int32"), amdrt.zeros(2, "int32")
    with stream.capture() as graph:
        assert stream.is_capturing
        increment(1, 2, (x,))
        increment(1, 1, (x,), stream=stream)
        with stream.fork():
            y[...] = x
            made = y.copy()
    assert (stream.is_capturing, x.tolist()) == (False, [0, 0])
    y.close()
    with amdrt.capture() as twice:
        graph.replay()
        graph.replay()
    graph.close()
    twice.replay(stream)
    assert made.tolist() == [4, 2]
    with pytest.raises(amdrt.ClosedError):
        graph.replay()


def test_what_a_graph_cannot_hold_is_refused():
    x, stream = amdrt.zeros(2), amdrt.current_stream()
    with amdrt.capture() as graph:
        refused = [x.numpy, x.__dlpack__, stream.record, stream.synchronize, graph.replay]
        for call in (*refused, lambda: amdrt.asarray([1]), amdrt.capture().__enter__):
            with pytest.raises(amdrt.CaptureError):
                call()
        x.fill(2)
        branch = stream.fork()
    with pytest.raises(amdrt.CaptureError, match="ended"):
        x.fill(3, stream=branch)
    graph.replay()
    assert x.tolist() == [2, 2]


def test_an_exception_discards_a_capture():
    x = amdrt.zeros(2)
    with pytest.raises(KeyError), amdrt.capture() as graph:
        x.fill(1)
        raise KeyError
    with pytest.raises(amdrt.CaptureError, match="failed"):
        graph.replay()
    assert x.tolist() == [0, 0]


if BACKEND != "cpu":

    def test_devices_cannot_be_mixed(scale):
        here, there = amdrt.ones(2), amdrt.ones(2, device="cpu")
        for call in (
            lambda: here + there,
            lambda: scale(1, 2, (2, 1, there, here)),
            lambda: here.fill(0, stream=amdrt.Stream("cpu")),
        ):
            with pytest.raises(amdrt.WrongDeviceError):
                call()
        here[...] = there * 2
        assert here.tolist() == [2, 2]
