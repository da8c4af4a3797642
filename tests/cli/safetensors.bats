#!/usr/bin/env bats
# Reading and writing safetensors.
load common
load imagefiles

@test "every type and rank comes back as it was, from a file or a pipe" {
  with_files <<'PY'
from tensorfiles import *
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
PY
}

@test "a pipe gives a tensor that lies far into it" {
  with_files <<'PY'
from tensorfiles import *
x = noise(3, 5, 7)
data = safetensors(first=np.zeros(9_000_001, "u1"), x=x, last=noise(9))
same(result(data, "pad --pad 0 --unscaled --tensor x", piped=True), x)
refused(data[:8_900_000], "truncated", "pad --pad 0 --tensor x", piped=True)
PY
}

@test "--tensor chooses and names, and a wrong choice lists the names" {
  with_files <<'PY'
from tensorfiles import *
x = noise(5, 7).astype("f4")
data = safetensors(**dict.fromkeys("abcde", x))
refused(data, "5 tensors ('a', 'b', 'c', 'd', ...); choose one with --tensor")
refused(safetensors(a=x), "no tensor 'z'; give --tensor one of its names: 'a'", "convert-fp32 --tensor z")
same(only_tensor(run(npy(x), 'convert-fp32 -f safetensors --tensor é"\\'), 'é"\\'), x)
refused(npy(x), "no tensor may be called", "convert-fp32 -f safetensors --tensor __metadata__")
Path("x.npy").write_bytes(npy(x))
PY
  fails 1 'must be UTF-8' halfpix convert-fp32 x.npy --tensor $'\xff' -o x.safetensors
  [[ ! -e x.safetensors ]]
}

@test "a cut or corrupt file is refused, and data after the last tensor draws a warning" {
  with_files <<'PY'
from tensorfiles import *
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
PY
}

@test "each failed allocation is reported as that, and leaves no file" {
  PYTHONPATH+=:$ROOT/tests/faults with_files <<'PY'
from each_fault import fail_each
from tensorfiles import safetensors
fail_each("ALLOCATION", safetensors(x=noise(3, 5, 7)), "convert-bf16 -j 1", "out.safetensors")
PY
}

@test "--stack writes one tensor, also without a failed input, and a cut output is made again" {
  halfpix fill --shape 3,5,7 --uniform 0,1 -o a.npy
  halfpix fill --shape 3,5,7 --value 2 -o b.safetensors
  halfpix convert-fp16 a.npy b.safetensors --stack -o all.safetensors
  fails 1 missing halfpix convert-fp16 a.npy missing b.safetensors --stack --skip-failed -o some.safetensors
  cmp all.safetensors some.safetensors
  for bytes in 30 -1; do
    head -c $bytes all.safetensors >some.safetensors
    halfpix convert-fp16 a.npy b.safetensors --stack --skip-existing -o some.safetensors
    cmp all.safetensors some.safetensors
  done
  halfpix convert-fp32 a.npy --skip-existing -o some.safetensors
  cmp all.safetensors some.safetensors
  with_files <<'PY'
from tensorfiles import *
wanted = np.stack([np.load("a.npy"), np.full((3, 5, 7), 2)]).astype("f2")
same(only_tensor(Path("all.safetensors").read_bytes()), wanted)
PY
}
