"""Holds the Python package's results on a GPU to the CPU's bits, and prints TAP.

It needs NumPy, PyTorch with a GPU, and halfpix on PYTHONPATH. With the folder shim/ there too, and
the package of `make python-cuda-host`, it runs on the shim instead.
"""

import json
import os
import sys
import tempfile
import traceback
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import halfpix
import numpy as np
import torch
from halfpix.functional import grid_sample, interpolate, pad

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
IMAGES = [TESTDATA / "card.png", *sorted(TESTDATA.glob("checked/*.jpg"))]
MODEL = (
    "resize --short 40 --channels rgb then crop --size 32x32 "
    "then normalize --mean 0.4,0.5,0.6 --std 0.2 then convert-fp16"
)
raises = unittest.TestCase().assertRaisesRegex


def noise(*shape, dtype="u1", seed=0):
    values = np.random.default_rng(seed).integers(0, 256, shape)
    return (values / 255 if dtype[0] == "f" else values).astype(dtype)


def on_gpu(array, index=0):
    return torch.from_numpy(array).cuda(index)


def same(got, want, what=""):
    assert got.is_cuda, what
    got = got.cpu().numpy()
    assert (got.dtype, got.shape) == (want.dtype, want.shape), what
    assert got.tobytes() == want.tobytes(), what


def check_every_type():
    for dtype in "u1", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "?":
        x = noise(2, 3, 20, 37, dtype=dtype)
        for text in "resize --size 16x9", "pad --pad 2 --keep-type --layout hwc", "convert-fp16":
            chain = halfpix.Chain(text)
            same(chain(on_gpu(x)), chain(x), (dtype, text))


def check_bf16_out_and_in():
    x = noise(3, 20, 24, dtype="f4")
    rounded = halfpix.Chain("convert-bf16")(on_gpu(x))
    want = halfpix.Chain("convert-bf16 then convert-fp32")(x)
    same(rounded.view(torch.int16), (want.view("i4") >> 16).astype("i2"))
    same(halfpix.Chain("convert-fp32")(rounded), want)


def check_strides_and_layouts():
    chain = halfpix.Chain(MODEL)
    for width in 64, 61:
        x, pixels = noise(2, 3, 50, width), noise(2, 50, width, 3)
        for window in np.s_[:], np.s_[1], np.s_[:, :, 3:, 1:-2], np.s_[:, :, ::2, ::3]:
            same(chain(on_gpu(x)[window]), chain(x[window]), window)
        same(chain(on_gpu(pixels).permute(0, 3, 1, 2)), chain(pixels.transpose(0, 3, 1, 2)))
        last = halfpix.Chain(f"{MODEL} --input-layout hwc")
        same(last(on_gpu(pixels)), last(pixels))


def check_out_is_filled_and_nothing_around_it():
    chain, x = halfpix.Chain(MODEL), noise(3, 50, 64)
    want = noise(40, 40, 3, dtype="f2")
    for source in x, on_gpu(x):
        canvas = on_gpu(noise(40, 40, 3, dtype="f2"))
        out = canvas[3:35, 5:37].permute(2, 0, 1)
        assert chain(source, out=out) is out
        want[3:35, 5:37] = chain(x).transpose(1, 2, 0)
        same(canvas, want)


def check_batches():
    chain, x = halfpix.Chain(MODEL), noise(3, 45, 70)
    sources = [*IMAGES, *(path.read_bytes() for path in IMAGES), x] * 3
    out = torch.empty((len(sources), 3, 32, 32), dtype=torch.float16, device="cuda")
    same(chain.batch(sources, out=out), chain.batch(sources))
    same(chain.batch([*IMAGES, on_gpu(x)]), chain.batch([*IMAGES, x]))
    same(chain.batch([on_gpu(x), on_gpu(x)[:, 1:]]), chain.batch([x, x[:, 1:]]))


def check_calls_keep_to_the_current_stream():
    first, second = halfpix.Chain("resize --scale 2"), halfpix.Chain(MODEL)
    arrays = [noise(3, 30, 41, seed=seed) for seed in range(4)]
    work = [(torch.cuda.Stream(), on_gpu(x)) for x in arrays]
    results = []
    for stream, x in work:
        with torch.cuda.stream(stream):
            torch.cuda._sleep(20_000_000)  # work on any other stream would overtake this
            grown = first(x)
            results.append((second(grown), second.batch([IMAGES[0], *[grown] * 3, *IMAGES])))
    for (stream, _), x, (one, many) in reversed([*zip(work, arrays, results, strict=True)]):
        with torch.cuda.stream(stream):
            same(one, second(first(x)))
            same(many, second.batch([IMAGES[0], *[first(x)] * 3, *IMAGES]))


def check_a_repeated_call_does_not_wait():
    chain, x = halfpix.Chain(MODEL), on_gpu(noise(2, 3, 50, 61))
    out = chain(x)
    stream = torch.cuda.Stream()
    out.cpu()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(1_000_000_000)
        chain(x, out=out)
        assert not stream.query()
        same(out, chain(x.cpu().numpy()))


def check_a_repeated_call_is_launches_alone_even_after_a_failure():
    if not hasattr(torch, "shim_count"):
        raise unittest.SkipTest("only the shim counts")
    chain, x = halfpix.Chain("resize --size 8x8"), on_gpu(np.zeros((2, 3, 20, 24), "f4"))
    out = chain(x)
    with raises(halfpix.Error, "shape"):
        chain(x, out=x)
    before = torch.shim_count()
    chain(x, out=out)
    assert torch.shim_count() == before | {"launches": before["launches"] + 1}


def check_threads_share_a_chain():
    chain = halfpix.Chain(MODEL)
    arrays = [noise(3, 40 + seed, 50, seed=seed) for seed in range(12)]
    with ThreadPoolExecutor(3) as pool:
        results = [*pool.map(chain, map(on_gpu, arrays))]
    for got, x in zip(results, arrays, strict=True):
        same(got, chain(x))


def check_only_strict_counts_samples():
    large = on_gpu(np.full((2, 8), 1e6, "f4"))
    same(halfpix.Chain("convert-fp16")(large), np.full((2, 8), np.inf, "f2"))
    with raises(halfpix.Error, "16 finite values overflowed"):
        halfpix.Chain("convert-fp16 --strict")(large)


def check_mistakes_raise():
    chain, x = halfpix.Chain("flip"), noise(3, 8, 8, dtype="f4")
    with raises(halfpix.Error, "on a GPU, but the result is not"):
        chain(on_gpu(x), out=x)
    with raises(halfpix.Error, "input 1: missing.png"):
        chain.batch([on_gpu(x), "missing.png"])
    same(chain.batch([on_gpu(x)]), chain.batch([x]))


def check_a_second_gpu():
    if torch.cuda.device_count() < 2:
        raise unittest.SkipTest("there is only one")
    chain, x = halfpix.Chain(MODEL), noise(3, 45, 70)
    got = chain(on_gpu(x, 1))
    assert (got.device.index, torch.cuda.current_device()) == (1, 0)
    same(got, chain(x))
    with raises(halfpix.Error, "on cuda:0, but the call runs on cuda:1"):
        chain(on_gpu(x), out=got)


def check_side_inputs():
    chain = halfpix.Chain("warp-grid --flow @f then combine --op multiply --with @m")
    x, flow, mask = noise(3, 20, 24, dtype="f4"), noise(20, 24, 2, dtype="f4"), noise(20, 24)
    want = chain(x, inputs={"f": flow, "m": mask})
    same(chain(on_gpu(x), inputs={"f": on_gpu(flow), "m": on_gpu(mask)}), want)
    same(chain(on_gpu(x), inputs={"f": flow, "m": mask}), want)
    planar = on_gpu(flow.transpose(2, 0, 1).copy()).permute(1, 2, 0)
    same(chain(x, inputs={"f": planar, "m": mask}), want)


def check_a_chain_for_each_item_with_some_left_out():
    chains = [f"crop --size 9x7 --at {x},2 --channels rgb" for x in range(4)]
    x, failed = noise(3, 20, 24), []
    want = halfpix.batch([chains[1], chains[3]], [x, IMAGES[0]])
    sources = [b"junk", on_gpu(x), "missing.png", IMAGES[0]]
    same(halfpix.batch(chains, sources, on_error=lambda index, _: failed.append(index)), want)
    assert failed == [0, 2]


def check_size_describe_and_encode():
    chain, x = halfpix.Chain("resize --size 12x5"), noise(3, 20, 24)
    assert halfpix.size(on_gpu(x)) == (24, 20)
    described = chain.describe(on_gpu(x))
    assert (described.shape, described.dtype) == ((3, 5, 12), torch.float32)
    assert described.matrix.tolist() == [[0.5, 0, 0], [0, 0.25, 0], [0, 0, 1]]
    assert chain.encode(on_gpu(x), "png") == chain.encode(x, "png")


def check_a_model_of_tiles():
    with tempfile.NamedTemporaryFile("w") as config:
        json.dump({"image_processor_type": "MllamaImageProcessor", "size": 8}, config)
        config.flush()
        processor, chain = (
            halfpix.Processor(config.name),
            halfpix.Chain(["preset", "--from", config.name]),
        )
    x = noise(3, 20, 24)
    want = processor(x)["pixel_values"]
    assert np.array_equal(processor(on_gpu(x))["pixel_values"], want)
    same(chain(x, out=on_gpu(np.zeros_like(want[0, 0]))), want[0, 0])


def check_functional():
    for dtype in "f4", "f2", "i8":
        pixels, grid = noise(2, 9, 11, 3, dtype=dtype), noise(2, 5, 7, 2, dtype="f2") * 2 - 1
        x, there = pixels.transpose(0, 3, 1, 2), on_gpu(pixels).permute(0, 3, 1, 2)
        mode = "nearest" if dtype == "i8" else "bicubic"
        same(pad(there, (1, 2, 3, 0), "reflect"), pad(x, (1, 2, 3, 0), "reflect"))
        same(interpolate(there, (4, 16), mode=mode), interpolate(x, (4, 16), mode=mode))
        same(interpolate(there[0], 5), interpolate(x[0], 5))
        same(grid_sample(there, on_gpu(grid), mode), grid_sample(x, grid, mode))


def check_a_child_of_fork_keeps_to_the_cpu():
    chain, x = halfpix.Chain(MODEL), noise(3, 45, 70)
    want = chain(on_gpu(x)).cpu().numpy()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of fork in a process with threads
        child = os.fork()
    if child == 0:
        try:
            os._exit(chain.batch([x, x])[1].tobytes() != want.tobytes())
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    same(chain(on_gpu(x)), want)


def main():
    warnings.simplefilter("error", UserWarning)
    checks = {name: check for name, check in globals().items() if name.startswith("check_")}
    print(f"1..{len(checks)}")
    failed = False
    for number, (name, check) in enumerate(checks.items(), 1):
        line = f"ok {number} - {name.removeprefix('check_').replace('_', ' ')}"
        try:
            check()
        except unittest.SkipTest as reason:
            line += f" # SKIP {reason}"
        except Exception:
            line = f"not {line}\n# " + traceback.format_exc().strip().replace("\n", "\n# ")
            failed = True
        print(line, flush=True)
    return failed


sys.exit(main())
