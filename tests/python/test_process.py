"""Threads, worker processes, Ctrl-C, and what importing loads."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import halfpix
import numpy as np
import pytest
from halfpix import _library
from support import PALETTE, PHOTO, SHRINK, same

SOURCES = [PHOTO, PALETTE] * 8


def test_threads_share_a_chain():
    chain = halfpix.Chain(SHRINK)
    want = chain.batch(SOURCES)
    with ThreadPoolExecutor(4) as pool:
        same(np.stack(list(pool.map(chain, SOURCES))), want)
        for got in pool.map(chain.batch, [SOURCES] * 4):
            same(got, want)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes(method):
    chain = halfpix.Chain(SHRINK)
    want = chain.batch(SOURCES)
    with multiprocessing.get_context(method).Pool(1) as pool:
        same(pool.apply(chain, [PHOTO]), want[0])
        same(pool.apply(chain.batch, [SOURCES]), want)
        with pytest.raises(halfpix.Error, match="missing"):
            pool.apply(chain, ["missing.png"])


def test_threads_are_kept_for_the_next_call_and_end_before_a_fork():
    script = f"""
import halfpix, os, time
threads = lambda: set(os.listdir("/proc/self/task"))
before, chain = threads(), halfpix.Chain("flip")
chain.batch([{str(PHOTO)!r}] * 3, threads=3)
kept = threads() - before
chain.batch([{str(PHOTO)!r}] * 3, threads=3)
assert kept and kept <= threads()
if os.fork() == 0:
    os._exit(0)
while threads() & kept:  # one that has been joined is still listed for a moment
    time.sleep(0.01)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_the_gil_is_released(tmp_path):
    """The call cannot end until this thread has run again."""
    chain, pipe = halfpix.Chain(SHRINK), tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(chain, pipe)
        pipe.write_bytes(PHOTO.read_bytes())
        same(result.result(), chain(PHOTO))


def test_ctrl_c_stops_a_batch(tmp_path):
    """The first item sets off the signal. Without that, the rest would take many seconds."""
    chain, pipe = halfpix.Chain("resize --size 2000x2000 then resize --size 1x1"), tmp_path / "pipe"
    os.mkfifo(pipe)

    def interrupt():
        pipe.write_bytes(PHOTO.read_bytes())
        os.kill(os.getpid(), signal.SIGINT)

    before, out = threading.active_count(), np.full((10000, 3, 1, 1), np.nan, "f4")
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        chain.batch([pipe] + [str(PHOTO)] * (len(out) - 1), out=out, threads=2)
    thread.join()
    signal.signal(signal.SIGINT, handler)
    assert np.isnan(out[-1]).all() and threading.active_count() == before
    same(chain.batch([PHOTO]), out[:1])


def test_it_imports_nothing_but_numpy_and_leaves_quietly():
    script = f"""
import numpy, sys
before = set(sys.modules)
import halfpix
chain = halfpix.Chain("flip")
kept = chain({str(PHOTO)!r}), chain.batch([numpy.zeros((9, 9))])
print(*{{name.split(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "halfpix\n", "")


def test_the_cuda_module_is_loaded_only_for_a_gpu_and_says_why_there_is_none(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    halfpix.Chain("flip")(PHOTO)
    assert "halfpix-cuda" not in Path("/proc/self/maps").read_text()
    context = _library.Context(1)
    with pytest.raises(
        halfpix.Error, match=r"without CUDA; build it|no GPU is visible|NVIDIA driver"
    ):
        context.check(_library.context_set_stream(context, 0, None))
