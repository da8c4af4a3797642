#!/usr/bin/env bats
# The Python package on device memory: the shim's, in tensors of a stand-in for PyTorch.
load ../cli/common

PYTHON=${PYTHON:-/usr/bin/python3}
BUILT=${HALFPIX%/*}

setup() {
  export PYTHONPATH=$BUILT/cuda-host/python:$BATS_TEST_DIRNAME/shim HALFPIX_SHIM_DEVICES=2
  unset CUDA_VISIBLE_DEVICES
}

@test "the check that is meant for a GPU passes" {
  run -0 "$PYTHON" "$BATS_TEST_DIRNAME/check_torch.py"
  [[ $output != *SKIP* ]]
}

@test "a repeated call is launches alone, and so is one that follows a failure" {
  "$PYTHON" - <<'END'
import halfpix, numpy as np, torch
x = torch.from_numpy(np.zeros((2, 3, 20, 24), "f4")).cuda()
chain = halfpix.Chain("resize --size 8x8")
out = chain(x)
try:
    chain(x, out=x)
    raise AssertionError("a wrong shape was taken")
except halfpix.Error:
    before = torch.shim_count()
chain(x, out=out)
after = torch.shim_count()
assert after.pop("launches") == before.pop("launches") + 1 and after == before, (before, after)
END
}

@test "the CUDA module is loaded only for a GPU, and without one the error says why" {
  export PYTHONPATH=$BUILT/python CUDA_VISIBLE_DEVICES=
  "$PYTHON" - <<'END'
import halfpix, numpy as np, re
from halfpix import _library
halfpix.Chain("flip")(np.zeros((3, 5, 5), "f4"))
assert "cuda" not in " ".join(line.split("/")[-1] for line in open("/proc/self/maps"))
context = _library.Context(1)
try:
    context.report(_library.context_set_stream(context, 0, None))
    raise AssertionError("a GPU was found")
except halfpix.Error as error:
    assert re.search("without CUDA; build it|no GPU is visible|NVIDIA driver", str(error)), error
END
}
