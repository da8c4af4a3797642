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
