"""Arrays as sources and as `out`."""

import gc
import mmap
import tracemalloc
from pathlib import Path

import halfpix
import numpy as np
import pytest
from support import PHOTO, SHRINK, from_program, noise, same


class OnlyDLPack:
    def __init__(self, array, device=1):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = lambda: (device, 0)


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", ">f8", "i8", "?"])
def test_an_array_gives_what_its_file_does(dtype, tmp_path):
    array = noise(3, 20, 30, dtype=dtype)
    np.save(tmp_path / "a.npy", array)
    for text in SHRINK, "flip --keep-type":
        same(halfpix.Chain(text)(array), from_program(text, tmp_path / "a.npy"))


@pytest.mark.parametrize("text", [SHRINK, "convert-fp16", "flip --keep-type"])
@pytest.mark.parametrize("dtype", ["u1", "i4"])
def test_no_way_of_holding_an_array_changes_the_result(text, dtype):
    chain, array = halfpix.Chain(text), noise(3, 20, 30, dtype=dtype)
    interleaved = array.transpose(1, 2, 0).copy().transpose(2, 0, 1)
    records = np.zeros(array.shape, [("gap", "u1"), ("sample", dtype)])
    records["sample"] = array
    sources = [
        interleaved,
        np.asfortranarray(array),
        array[::-1, :, ::-1].copy()[::-1, :, ::-1],
        np.frombuffer(array.tobytes(), dtype).reshape(array.shape),
        records["sample"],
        memoryview(array),
        OnlyDLPack(array),
        OnlyDLPack(interleaved),
    ]
    for source in sources:
        same(chain(source), chain(array))
    same(chain.batch(sources), np.stack([chain(array)] * len(sources)))


@pytest.mark.parametrize("shape", [(), (7,), (0, 3), (2, 3, 9), (9, 3, 2), (2, 3, 2, 3, 2, 3)])
def test_a_conversion_takes_any_shape_in_any_order(shape):
    array = noise(*shape, dtype="f4")
    for view in array, array.transpose(np.roll(np.arange(array.ndim), 1)):
        same(halfpix.Chain("convert-fp16")(view), view.astype("f2"))


def test_python_copies_no_samples():
    chain, array = halfpix.Chain("flip"), np.zeros((500, 500, 3), "f4").transpose(2, 0, 1)
    out = np.empty(array.shape, "f4")
    tracemalloc.start()
    chain(array), chain(OnlyDLPack(array), out=out), chain.batch([array], out=out[None])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < array.nbytes / 20


def test_a_view_keeps_a_result_alive_and_then_it_is_freed():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    chain, array = halfpix.Chain("flip"), np.ones((1000, 1000), "f4")
    row = chain(array)[-1]
    gc.collect()
    before = resident()
    for _ in range(30):
        chain(array)
    assert resident() - before < 10 * array.nbytes
    row += 1
    assert (row == 2).all()


def test_out_may_be_a_window_a_buffer_or_dlpack():
    chain, want = halfpix.Chain(SHRINK), from_program(SHRINK, PHOTO)
    for wrap in np.asarray, memoryview, OnlyDLPack:
        canvas = np.zeros((15, 25, 3), "f4")
        out = wrap(canvas[1:14, 2:23].transpose(2, 0, 1))
        assert chain(PHOTO, out=out) is out
        same(canvas, np.pad(want.transpose(1, 2, 0), [(1, 1), (2, 2), (0, 0)]))


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.zeros((3, 13, 22), "f4"), r"shape \(3, 13, 21\)"),
        (np.zeros((3, 13, 21), "f2"), "fp16"),
        (np.zeros((3, 13, 21), ">f4"), "byte-swapped"),
        (np.broadcast_to(np.float32(0), (3, 13, 21)), "read-only"),
        (bytes(9), "read-only"),
        ([], "not list"),
    ],
)
def test_a_wrong_out_raises(out, message):
    with pytest.raises(halfpix.Error, match=message):
        halfpix.Chain(SHRINK)(PHOTO, out=out)


def test_what_cannot_be_done_raises():
    array = noise(3, 9, 9, dtype="f4")
    with pytest.raises(halfpix.Error, match="overlaps"):
        halfpix.Chain("flip")(array, out=array)
    with pytest.raises(halfpix.Error, match="not on the CPU"):
        halfpix.Chain("flip")(OnlyDLPack(array, device=2))
    with pytest.raises(halfpix.Error, match=r"torch.empty\(\(3, 9, 9\), dtype=torch.bfloat16"):
        halfpix.Chain("convert-bf16")(array)
