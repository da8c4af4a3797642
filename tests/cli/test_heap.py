"""No format lets memory that was never written into a result, or mistakes a lack of memory.

glibc fills what malloc returns with a byte that MALLOC_PERTURB_ chooses. A result that changes with
that byte has read such memory. SEED chooses other damage, and COPIES more of it."""

import os
import random
import resource
import subprocess
import zlib
from pathlib import Path

import pytest
from exrfiles import exr, tiled
from heiffiles import avif, coded, grid, heic, heif
from imagefiles import cjpeg, flo, npy, picture, png, run, saved

SEED = int(os.environ.get("SEED", "0"))
COPIES = int(os.environ.get("COPIES", "40"))

RGBA = picture(64, 80, 4)
RGB = RGBA[..., :3]
DEEP = RGB.astype("u2") * 257
FLOATS = (RGB / 255).astype("f4")
HALVES = dict(
    zip("RGBAZ", (picture(64, 80, 5) // 32 / 8).astype("f2").transpose(2, 0, 1), strict=True)
)


def converted(name):
    return run(npy(FLOATS.transpose(2, 0, 1)), f"flip -f {name}")


def tiffcp(*options):
    Path("from.tif").write_bytes(saved(RGB, "TIFF"))
    subprocess.run(["tiffcp", *options, "from.tif", "to.tif"], check=True)
    return Path("to.tif").read_bytes()


def heic_grid():
    return heif(grid(1, 2, 64, 150, 2), *[coded(heic(RGB, "-p preset=medium"))] * 2)


FILES = {
    "png": lambda: saved(RGBA, "PNG"),
    "png-interlaced": lambda: png(DEEP[:24, :24], depth=16, interlaced=True),
    "jpeg": lambda: saved(RGB, "JPEG"),
    "jpeg-progressive": lambda: saved(RGB, "JPEG", progressive=True),
    "jpeg-restarts": lambda: cjpeg(RGB, "-restart", "1"),
    "jpeg-arithmetic": lambda: cjpeg(RGB, "-arithmetic"),
    "webp": lambda: saved(RGBA, "WEBP"),
    "webp-lossless": lambda: saved(RGBA, "WEBP", lossless=True),
    "gif": lambda: saved(RGB, "GIF"),
    "bmp": lambda: saved(RGB[..., :1], "BMP"),
    "pnm": lambda: saved(RGB, "PPM"),
    "pfm": lambda: converted("pfm"),
    "flo": lambda: flo(FLOATS[..., :2]),
    "npy": lambda: npy(FLOATS),
    "safetensors": lambda: converted("safetensors"),
    **{
        f"tiff-{name}": lambda name=name: tiffcp("-c", name, "-r", "16")
        for name in ("none", "packbits", "lzw:2", "zip", "jpeg")
    },
    "tiff-tiles": lambda: tiffcp("-c", "lzw", "-t", "-w", "32", "-l", "32", "-p", "separate"),
    "exr": lambda: converted("exr"),
    **{
        f"exr-{name}": lambda name=name: tiled(exr(HALVES), name)
        for name in ("none", "rle", "piz", "pxr24", "b44a", "dwaa")
    },
    "heic": lambda: heic(RGBA),
    "heic-deep": lambda: heic(png(DEEP, depth=16), "-b 10 -p preset=medium"),
    "heic-grid": heic_grid,
    "avif": lambda: avif(RGBA, "-y 420"),
    "avif-grid": lambda: avif(picture(64, 128), "--grid 1x2"),
}


def damage(data, rng):
    """A copy with a flipped bit, a run of zeros, its end zeroed, or its end cut off."""
    at = rng.randrange(8, min(len(data), 600) if rng.random() < 0.3 else len(data))
    run_end = min(at + rng.choice([2, 16, 300]), len(data))
    return rng.choice(
        [
            *[data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]] * 3,
            data[:at] + bytes(run_end - at) + data[run_end:],
            data[:at] + bytes(len(data) - at),
            data[:at],
        ]
    )


def results(names, fill, options):
    """The outputs of one batch, by name. Chunks that glibc caches for a thread are not filled."""
    folder = Path(f"out-{fill}{''.join(options)}")
    command = ["halfpix", "convert-fp32", "--max-pixels", "1000000", *options, *names]
    environment = {"MALLOC_PERTURB_": str(fill), "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    done = subprocess.run(
        [*command, "--threads", "1", "-f", "npy", "-o", f"{folder}/"],
        env=os.environ | environment,
        capture_output=True,
        timeout=60,
        check=False,
    )
    assert done.returncode in (0, 1), done.stderr[-2000:]
    return {path.stem: zlib.crc32(path.read_bytes()) for path in folder.glob("*")}


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_file_gives_the_same_samples_in_every_run_or_fails(kind):
    data, rng = FILES[kind](), random.Random(f"{kind} {SEED}")
    copies = {"whole": data} | {f"copy-{i}": damage(data, rng) for i in range(COPIES)}
    for name, copy in copies.items():
        Path(name).write_bytes(copy)
    for options in [], ["--allow-truncated"]:
        first, second = (results(copies, fill, options) for fill in (1, 195))
        assert "whole" in first
        assert [name for name in copies if first.get(name) != second.get(name)] == [], options


def limited(megabytes, *words):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

    command = ["halfpix", *words]
    return subprocess.run(command, preexec_fn=limit, capture_output=True, timeout=60, check=False)


LARGE = {
    "heic": heic,
    "avif": lambda x: avif(x, "--grid 2x2"),
    "exr": lambda x: tiled(exr({"Y": (x[..., 0] / 255).astype("f4")}), "piz", "-t", "1024", "1024"),
}


@pytest.mark.parametrize("kind", LARGE)
def test_too_little_memory_is_an_error_that_says_so_also_in_a_batch(kind):
    if limited(1000, "--version").returncode:
        pytest.skip("a sanitizer takes more address space than any such limit")
    data = LARGE[kind](picture(1024, 1024, grain=256))
    names = [f"{i}.{kind}" for i in range(3)]
    for name in names:
        Path(name).write_bytes(data)
    output = "npy" if kind == "heic" else kind
    statuses = set()
    for megabytes in *range(16, 80, 8), 100, 160, 2000:
        steps = ["crop", "--size", "64x64", "--threads", "2", "-f", output]
        done = limited(megabytes, *steps, *names, "-o", f"{megabytes}/")
        lines = [line for line in done.stderr.decode().splitlines() if f".{kind}" in line]
        assert done.returncode in (0, 1) and all("memory" in line for line in lines), (
            megabytes,
            done,
        )
        assert bool(done.returncode) == (b"memory" in done.stderr), (megabytes, done)
        statuses.add(done.returncode)
    assert statuses == {0, 1}
    outputs = {path.read_bytes() for path in Path().glob(f"*/*.{output}")}
    assert len(outputs) == 1
