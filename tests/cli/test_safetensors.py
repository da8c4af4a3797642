"""Reading and writing safetensors."""

from pathlib import Path

import numpy as np
from commands import fails, halfpix
from each_fault import fail_each
from imagefiles import noise, npy, refused, result, run, same
from tensorfiles import BF16, DTYPES, only_tensor, safetensors, to_bf16, widened, with_header


def test_every_type_and_rank_comes_back_as_it_was_from_a_file_or_a_pipe():
    rng = np.random.default_rng(15)
    for number, dtype in enumerate(DTYPES.values()):
        shape = tuple(rng.integers(5, 9, 2 + number % 4))
        values = rng.standard_normal(shape) * 20
        values = abs(values) if dtype.kind == "u" else values
        array = to_bf16(values) if dtype == BF16 else values.astype(dtype)
        data = safetensors(before=noise(3), x=array, after=noise(5))
        got = run(data, "pad --pad 0 --keep-type --tensor x -f safetensors", piped=number % 2)
        got = only_tensor(got, "x")
        assert (got.dtype, got.shape, got.tobytes()) == (dtype, shape, array.tobytes()), dtype
        wanted = widened(array) if dtype == BF16 else array.astype("f4")
        same(result(safetensors(x=array), "convert-fp32 --unscaled"), wanted, dtype)
    for shape in (), (0,), (3, 0, 2), (7,), (1, 2, 1, 2, 1, 2, 3):
        array = np.asarray(rng.standard_normal(shape), "f4")
        got = only_tensor(run(safetensors(x=array), "convert-fp16 -f safetensors"))
        assert got.dtype == "f2"
        same(got, array.astype("f2"), shape)


def test_a_pipe_gives_a_tensor_that_lies_far_into_it():
    x = noise(3, 5, 7)
    data = safetensors(first=np.zeros(9_000_001, "u1"), x=x, last=noise(9))
    same(result(data, "pad --pad 0 --unscaled --tensor x", piped=True), x)
    refused(data[:8_900_000], "truncated", "pad --pad 0 --tensor x", piped=True)


def test_tensor_chooses_and_names_and_a_wrong_choice_lists_the_names():
    x = noise(5, 7).astype("f4")
    data = safetensors(**dict.fromkeys("abcde", x))
    refused(data, "5 tensors ('a', 'b', 'c', 'd', ...); choose one with --tensor")
    refused(
        safetensors(a=x),
        "no tensor 'z'; give --tensor one of its names: 'a'",
        "convert-fp32 --tensor z",
    )
    same(only_tensor(run(npy(x), 'convert-fp32 -f safetensors --tensor é"\\'), 'é"\\'), x)
    refused(npy(x), "no tensor may be called", "convert-fp32 -f safetensors --tensor __metadata__")
    Path("x.npy").write_bytes(npy(x))
    fails(1, "must be UTF-8", "convert-fp32 x.npy --tensor \udcff -o x.safetensors")  # the byte FF
    assert not Path("x.safetensors").exists()


def test_a_cut_or_corrupt_file_is_refused_and_data_after_the_last_tensor_draws_a_warning():
    x = noise(5, 8)
    data = safetensors(x=x)
    for piped in False, True:
        refused(data[:20], "truncated", piped=piped)
        refused(data[:-8], "--allow-truncated", piped=piped)
    same(result(data + b"!", "convert-fp32 --unscaled", warning="more data follows"), x)
    x[-1] = 0
    same(result(data[:-8], "convert-fp32 --unscaled --allow-truncated", warning="truncated"), x)

    good = {"dtype": "U8", "shape": [5, 8], "data_offsets": [0, 40]}
    for change, cause in [
        ({"dtype": "F8_E4M3"}, "'F8_E4M3' is not read"),
        ({"dtype": 8}, "no dtype"),
        ({"dtype": "U16"}, "does not take 40 bytes"),
        ({"shape": [-5, -8]}, "no list of sizes"),
        ({"shape": [5.0, 8]}, "no list of sizes"),
        ({"shape": [2**32, 2**32]}, "does not take 40 bytes"),
        ({"shape": [1] * 99}, "axes"),
        ({"data_offsets": [1, 41]}, "data_offsets"),
        ({"data_offsets": [40, 0]}, "data_offsets"),
        ({"shape": [2**14, 2**14], "data_offsets": [0, 2**28]}, "truncated"),
    ]:
        refused(with_header({"x": good | change}, bytes(40)), cause, "convert-fp32")
    overlapping = {"x": good, "y": good, "z": good | {"data_offsets": [80, 120]}}
    refused(with_header(overlapping, bytes(120)), "data_offsets", "convert-fp32 --tensor x")
    refused(with_header({}), "no tensor")
    refused(with_header(b'{"x": 1, "x": 2}'), "corrupt: duplicate")
    refused(b"\xff\xff\xff\x7f\0\0\0\0{}", "over the limit")


def test_each_failed_allocation_is_reported_as_that_and_leaves_no_file():
    fail_each("ALLOCATION", safetensors(x=noise(3, 5, 7)), "convert-bf16 -j 1", "out.safetensors")


def test_stack_writes_one_tensor_also_without_a_failed_input_and_a_cut_output_is_made_again():
    halfpix("fill --shape 3,5,7 --uniform 0,1 -o a.npy")
    halfpix("fill --shape 3,5,7 --value 2 -o b.safetensors")
    halfpix("convert-fp16 a.npy b.safetensors --stack -o all.safetensors")
    whole, some = Path("all.safetensors").read_bytes(), Path("some.safetensors")
    same(only_tensor(whole), np.stack([np.load("a.npy"), np.full((3, 5, 7), 2)]).astype("f2"))
    fails(1, "missing", f"convert-fp16 a.npy missing b.safetensors --stack --skip-failed -o {some}")
    assert some.read_bytes() == whole
    for length in 30, -1:
        some.write_bytes(whole[:length])
        halfpix(f"convert-fp16 a.npy b.safetensors --stack --skip-existing -o {some}")
        assert some.read_bytes() == whole
    halfpix(f"convert-fp32 a.npy --skip-existing -o {some}")
    same(only_tensor(some.read_bytes()), np.load("a.npy"))
