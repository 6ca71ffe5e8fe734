"""Threads, signals, forks, faults and the interpreter's exit."""

import _thread
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import amdrt
from support import KERNELS, run_script

WAITS = {
    "stream": lambda x: amdrt.current_stream().synchronize(),
    "event": lambda x: amdrt.current_stream().record().synchronize(),
    "device": lambda x: amdrt.synchronize(),
    "array": lambda x: x.numpy(),
}


@pytest.fixture
def interruptible():
    """A shell starts a background job with Ctrl-C ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_a_wait_lets_other_threads_run_and_can_be_interrupted(interruptible, gate, wait):
    x = amdrt.zeros(2)
    gate.block(amdrt.current_stream())
    x.fill(1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        wait(x)
    assert not amdrt.current_stream().is_idle()
    threading.Timer(0.05, gate.open).start()
    wait(x)
    assert x.tolist() == [1, 1]


def test_threads_take_turns_on_shared_arrays(module):
    increment, add = module.kernel("increment"), module.kernel("add")
    total, a, b = amdrt.zeros(4, "int32"), amdrt.zeros(4), amdrt.zeros(4)
    with amdrt.capture() as graph:
        increment(1, 4, (total,))

    def work(number):
        # Half of the threads name the two arrays in the other order.
        source, target = (a, b) if number % 2 else (b, a)
        with amdrt.Stream():
            for _ in range(25):
                increment(1, 4, (total,))
                add(1, 4, (source, source, target))
                graph.replay()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    assert total.tolist() == [200] * 4


def test_closing_under_other_threads_raises_in_them():
    x, started = amdrt.ones(64), threading.Barrier(4)

    def read():
        started.wait()
        with pytest.raises(amdrt.ClosedError):
            while True:
                assert x.numpy().sum() == 64

    with ThreadPoolExecutor(3) as threads:
        readers = [threads.submit(read) for _ in range(3)]
        started.wait()
        x.numpy()
        x.close()
        amdrt.zeros(64)
        assert [reader.result() for reader in readers] == [None] * 3


def test_a_capture_leaves_other_threads_alone():
    x = amdrt.zeros(2)
    with ThreadPoolExecutor(1) as threads, amdrt.capture():
        assert threads.submit(lambda: (x.fill(4), x.tolist())).result() == (None, [4, 4])


def test_a_fork_works_before_the_first_use_and_raises_after_it():
    printed = run_script("""
        import os
        import amdrt

        def in_child(call):
            if os.fork() == 0:
                try:
                    print(call(), flush=True)
                except amdrt.Error as error:
                    print(type(error).__name__, flush=True)
                os._exit(0)
            assert os.wait()[1] == 0

        in_child(lambda: amdrt.ones(1, device="cpu").item())
        x = amdrt.ones(1)
        in_child(x.item)
        in_child(lambda: (x.close(), amdrt.ones(1)))
        print(x.item())
    """)
    assert printed.split() == ["1.0", "DeviceUnavailableError", "DeviceUnavailableError", "1.0"]


def test_a_forked_child_exits_with_its_own_status_and_output():
    printed = run_script("""
        import atexit, ctypes, os, sys
        import amdrt

        x = amdrt.ones(4, "complex64")
        amdrt.fft.fft(x).numpy()
        if os.fork() == 0:
            atexit.register(print, "python")
            ctypes.CDLL(None).puts(b"c")
            sys.exit(3)
        print(os.waitstatus_to_exitcode(os.wait()[1]), amdrt.fft.fft(x)[0].item().real)
    """)
    assert sorted(printed.split()) == ["3", "4.0", "c", "python"]


def test_a_kernel_that_traps_loses_the_device_and_the_interpreter_goes_on():
    script = """
        import amdrt

        trap = amdrt.Module("__global__ void trap() { amdrt::trap(); }").kernel("trap")
        x = amdrt.zeros(2)
        with amdrt.capture() as graph:
            x.fill(1)

        def fault():
            trap(1, 1, ())
            amdrt.current_stream().synchronize()

        for call in (fault, x.numpy, x.copy, x.__dlpack__, graph.replay, amdrt.synchronize):
            try:
                call()
            except amdrt.DeviceLostError as error:
                print("lost" in str(error), bool(error.remedy))
        x.close()
    """
    # ROCm describes the fault, on both outputs.
    assert run_script(script, quiet=False).count("True True") == 6


def test_the_interpreter_exits_cleanly_with_everything_in_use():
    printed = run_script(f"""
        import threading
        import numpy as np
        import amdrt

        module = amdrt.Module.from_file({str(KERNELS)!r}, instantiate=["set<float>"])
        increment = module.kernel("increment")
        x = amdrt.zeros(4, "int32")
        imported = amdrt.from_dlpack(np.zeros(1 << 20))
        exported, capsule = np.from_dlpack(imported), x.__dlpack__()
        running = threading.Event()

        def work():
            while True:
                increment(1, 4, (x,))
                imported.fill(1)
                x.numpy()
                running.set()

        threading.Thread(target=work, daemon=True).start()
        running.wait()
        amdrt.capture().__enter__()
        print("done")
    """)
    assert printed == "done\n"
