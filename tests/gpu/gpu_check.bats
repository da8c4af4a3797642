#!/usr/bin/env bats
# scripts/gpu-check on the shim's bundle, since a visit to a GPU is no time to find a fault in it.
load ../cli/common

# A copy, so that the bundle cannot lean on the folders around it.
gpu_check() {
  [[ -d bundle ]] || cp -r "${HALFPIX%/*}/gpu-bundle-host" bundle
  "${PYTHON:-/usr/bin/python3}" bundle/scripts/gpu-check --small -o out "$@"
}

results() {
  jq -c '[.passed, .parts[].result]' out/gpu-check.json
}

@test "the parts that need no PyTorch pass, and leave a log and their results" {
  run -0 gpu_check kernels pinned tensors commands huge
  [[ $output == *'| huge | '*' | passed |' ]]
  [[ $(results) == '[true,"passed","passed","passed","passed","passed"]' ]]
  [[ $(echo out/*) == 'out/gpu-check.json out/gpu-check.log' ]]
  local checked
  checked=$(awk '/^through the (library|program):/ { sum += $4 } END { print sum }' out/gpu-check.log)
  ((checked == $(grep -c '^[0-9a-f]' "$TESTDATA/pinned.txt")))
}

@test "a wrong digest fails its part, whether the library or the program runs it" {
  gpu_check --help >/dev/null
  local right wrong=0123456789abcdef0123456789abcdef
  right=$(grep -m1 '^[0-9a-f]* fill' "$TESTDATA/pinned.txt" && grep -m1 '^[0-9a-f]* pad' "$TESTDATA/pinned.txt")
  for line in 1 2; do
    # shellcheck disable=SC2001 # it picks a line
    sed "${line}s/^[0-9a-f]*/$wrong/" <<<"$right" >bundle/testdata/pinned.txt
    run -1 gpu_check pinned huge
    [[ $output == *"AssertionError: ['$wrong "* && $(results) == '[false,"FAILED","passed"]' ]]
  done
}

@test "the budget stops a part that hangs, and those after it" {
  gpu_check --help >/dev/null
  printf '#!/bin/sh\nsleep 600\n' >bundle/bin/test_gpu
  run -1 gpu_check --budget 1 kernels huge
  [[ $(results) == '[false,"OUT OF TIME","OUT OF TIME"]' ]]
}

@test "no GPU is a failure, and a part without a name is a usage error" {
  CUDA_VISIBLE_DEVICES='' fails 1 'no usable GPU' gpu_check
  fails 2 'there is no part all; choose from kernels' gpu_check all
}
