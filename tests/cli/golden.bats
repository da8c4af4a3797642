#!/usr/bin/env bats
# The program against results recorded from PyTorch, Pillow and OpenCV by scripts/make-goldens.
load common

check_group() {
  py '
import json, subprocess, sys
from pathlib import Path

testdata, group = Path(sys.argv[1]), sys.argv[2]
arrays = np.load(testdata / "goldens.npz")
for name in arrays:
    if "/" not in name:
        np.save(name, arrays[name])
cases = json.loads((testdata / "goldens.json").read_text())["cases"]
cases = [case for case in cases if case[0].startswith(group + "/")]
assert cases
for name, tolerance, arguments in cases:
    subprocess.run(["halfpix", *arguments.split(), "-q", "-o", "out.npy"], check=True)
    got, want = np.load("out.npy"), arrays[name]
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (arguments, got.dtype, got.shape)
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance, err_msg=arguments)
' "$TESTDATA" "$1"
}

@test "pad equals F.pad" {
  check_group pads
}

@test "resize is within 2e-6 of F.interpolate in float64" {
  check_group resizes
}

@test "warp-grid is within 2e-6 of F.grid_sample in float64" {
  check_group warps
}

@test "warp-grid --lens is OpenCV's undistort, without its rounding" {
  check_group lenses
}

@test "convert-fp16 equals Tensor.half" {
  check_group halves
}

@test "resize --exact equals Pillow and OpenCV" {
  check_group exact_resizes
}
