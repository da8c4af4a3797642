"""The keys of a manifest, and its digests."""

import ctypes
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from datasets import (
    column,
    contents,
    encoded,
    write,
)
from PIL import Image
from steps import npy, rng, run


def xxh3(data, seed=0):
    """XXH3-128, from the system's library."""

    class Hash(ctypes.Structure):
        _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))

    function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits_withSeed
    function.restype, function.argtypes = Hash, [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
    result = function(data, len(data), seed)
    return result.high << 64 | result.low


def digest_of(file):
    return json.loads(run(f"info --json {file}"))["digest"]


def test_a_line_per_input_in_order_with_every_key():
    write("in/a.png", encoded()), write("in/b.png", b"junk"), write("in/c.jpg", encoded("JPEG"))
    os.utime("in/a.png", ns=(0, 1234567890_000000042))
    run("resize --size 8x3 in -o out/ --manifest m.jsonl -j 3", says="b.png", status=1)
    text = Path("m.jsonl").read_text().splitlines()[0]
    want = {
        "version": 1,
        "name": "a.png",
        "input": "in/a.png",
        "output": "out/a.png",
        "status": "ok",
        "error": None,
        "format": "png",
        "layout": "chw",
        "shape": [3, 3, 8],
        "dtype": "uint8",
        "digest": digest_of("out/a.png"),
        "transform": [0.5, 0.25, 0.0, 0.0],
        "grid": None,
        "index": None,
        "output_bytes": Path("out/a.png").stat().st_size,
        "output_hash": f"{xxh3(Path('out/a.png').read_bytes()):032x}",
        "input_hash": None,
        "images": None,
        "part_of": None,
        "member": None,
        "frame": None,
        "item": None,
        "matrix": [[0.5, 0.0, 0.0], [0.0, 0.25, 0.0], [0.0, 0.0, 1.0]],
        "pictures": None,
        "recipe": re.search('"recipe":"([0-9a-f]{32})"', text)[1],
        "input_bytes": Path("in/a.png").stat().st_size,
        "input_time": "1234567890.000000042",
    }
    assert text == json.dumps(want, separators=(",", ":"))
    assert column("status") == ["ok", "failed", "ok"] and column("format") == ["png", None, "jpeg"]
    assert column("error")[1].startswith("the file is no")


def test_the_digest_is_the_one_that_the_manual_defines():
    arrays = [np.zeros((0, 3), "f4")]
    for kind, shape in [("f4", (3, 37, 29)), ("f2", (5000,)), ("u1", (2, 4096)), ("u2", ())]:
        arrays.append(np.asarray(200 * rng.random(shape)).astype(kind))
        if kind[0] == "f":
            arrays[-1].flat[7], arrays[-1].flat[2999] = np.nan, -np.nan
    for array in arrays:
        np.save("x", array)
        if array.dtype.kind == "f":
            array[np.isnan(array)] = np.nan
        data = array.tobytes()
        total = (
            sum(xxh3(data[at : at + 4096], at // 4096) for at in range(0, len(data), 4096)) % 2**128
        )
        words = [array.dtype.name.replace("float", "fp"), *map(str, array.shape), f"{total:032x}"]
        assert digest_of("x.npy") == f"{xxh3(' '.join(words).encode()):032x}"


def test_a_manifest_is_json_for_any_name_and_check_and_resuming_find_each_again():
    odd = [
        b"a space",
        b"it's",
        b'say "hi"',
        b"new\nline",
        b"-dash",
        "žluť 猫".encode(),
        b"back\\slash",
        b"100%s",
        b"latin\xe9",
        b"latin\xe8",
        b"bell\a",
    ]
    for name in odd:
        write(os.fsdecode(b"in/" + name + b".png"), encoded())
    run("pad --pad 1 in -o out/ --manifest m.jsonl")
    first = Path("m.jsonl").read_text()
    run("pad --pad 1 in -o out/ --manifest m.jsonl --skip-existing")
    assert Path("m.jsonl").read_text() == first.replace('"ok"', '"skipped"')
    lines = [json.loads(line) for line in first.splitlines()]
    found = [bytes.fromhex(x["name_hex"]) if "name_hex" in x else x["name"].encode() for x in lines]
    assert found == sorted(name + b".png" for name in odd)
    run("pad --pad 1 in --check m.jsonl")


def test_transform_takes_a_spot_to_where_its_pixels_went():
    y, x = np.indices((60, 80)) + 0.5
    np.save("spot", (np.exp(-((x - 36) ** 2 + (y - 30) ** 2) / 18) / (18 * np.pi)).astype("f4"))
    for chain in (
        "pad --pad 3,0,-5,2",
        "resize --size 200x90 then crop --size 150x70 --at 7,3 then pad --to 171x100",
        "resize --scale 1.37 --mode bilinear then normalize --mean 0",
        "resize --size 300x200 --mode bilinear --align-corners",
        "warp-grid --rotate 25",
    ):
        run(f"{chain} spot.npy -o out.npy --manifest m.jsonl")
        out, matrix = np.load("out.npy"), np.array(column("matrix")[0])
        y, x = np.indices(out.shape) + 0.5
        got = [(x * out).sum() / out.sum(), (y * out).sum() / out.sum(), out.sum()]
        np.testing.assert_allclose(
            got, [*(matrix @ [36, 30, 1])[:2], np.linalg.det(matrix)], atol=0.03
        )
        plain = [matrix[0, 0], matrix[1, 1], matrix[0, 2], matrix[1, 2]]
        assert column("transform")[0] == (None if "warp" in chain else pytest.approx(plain))


def test_every_kept_type_is_recorded_checked_resumed_and_stacked():
    types = [
        "bool",
        "fp16",
        "fp32",
        "fp64",
        "int16",
        "int32",
        "int64",
        "int8",
        "uint16",
        "uint32",
        "uint64",
        "uint8",
    ]
    for name in types:
        dtype = np.dtype(name.replace("fp", "float"))
        data = rng.integers(0, 2 if name == "bool" else 256, (2, 9, 40 * dtype.itemsize), "u1")
        write(f"in/{name}.npy", npy(data.view(dtype)))
    resize = "resize --scale 2 --keep-type"
    for kind in "raw", "npy":
        batch = f"{resize} in -f {kind} -o {kind}/"
        run(f"{batch} --manifest m.jsonl")
        assert column("dtype") == types
        run(f"{resize} in --check m.jsonl")
        whole = contents(kind)
        for bits, options in (64, "--manifest m.jsonl"), (16, ""):
            for path in Path(kind).glob(f"*{bits}.*"):
                write(path, path.read_bytes()[:-1])
            run(f"{batch} {options} --skip-existing -v", says="3 done, 9 skipped")
        assert contents(kind) == whole
    assert [digest_of(f"--keep-type npy/{name}.npy") for name in types] == column("digest")
    run(
        "resize --scale 2 in --check m.jsonl",
        says="in/int64.npy: .* int64 .*add --keep-type",
        status=1,
    )
    shutil.copy("in/uint64.npy", "in/int64.npy"), shutil.copy("in/fp16.npy", "in/fp32.npy")
    run(f"{resize} in --check m.jsonl", says="10 matched, 2 failed", status=1)
    for name in "bool", "int8", "fp64":
        run(
            f"{resize} absent.npy in/{name}.npy in/uint32.npy in/{name}.npy "
            "--stack --skip-failed -o all.npy",
            says="2 done",
            status=1,
        )
        one, both = np.load(f"npy/{name}.npy"), np.load("all.npy")
        assert (both.dtype, both.shape, both.tobytes()) == (
            one.dtype,
            (2, *one.shape),
            2 * one.tobytes(),
        )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("wide.npy", "--dtype fp32"),
        ("wide.npy", "--dtype fp16"),
        ("labels.npy", "--dtype fp32"),
        ("labels.npy", "--depth 8"),
        ("palette.png", "--channels rgb"),
        ("palette.png", ""),
    ],
)
def test_check_keeps_a_type_or_a_palette_only_if_its_line_did(name, options):
    write("wide.npy", npy(np.full((2, 3), 1 + 2**-11 + 2**-40)))  # a tie for fp16, once in fp32
    write("labels.npy", npy(np.eye(3, dtype="i8")))
    Image.new("RGB", (5, 4), "teal").quantize(2).save("palette.png")
    run(f"flip {options} {name} -o out/ --manifest m.jsonl")
    run(f"flip {name} --check m.jsonl")


def test_a_digest_takes_every_fp64_nan_for_the_same():
    for name, bits in {"a": 0x7FF8 << 48, "b": 0xFFF0 << 48 | 1, "inf": 0x7FF0 << 48}.items():
        np.save(name, np.full((2, 2), bits, "u8").view("f8"))
    run("pad --pad 0 --keep-type a.npy b.npy inf.npy -o out/ --manifest m.jsonl")
    a, b, inf = column("digest")
    assert a == b != inf
