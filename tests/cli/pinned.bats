#!/usr/bin/env bats
# The samples that release 1.0 gives, which no later one may change. See testdata/README.md.
load common

# gives_pinned_digests PROGRAM [OPTION]...
gives_pinned_digests() {
  ln -s "$TESTDATA"/* .
  "${PYTHON:-/usr/bin/python3}" "$BATS_TEST_DIRNAME/pinned.py" pinned.txt "$@" >got.txt
  diff pinned.txt got.txt
}

# on_instruction_set NAME THREADS [FEATURE]...: skips only if the processor lacks a feature, as Linux
# names them. Otherwise the program must have those kernels.
on_instruction_set() {
  local feature
  for feature in "${@:3}"; do
    grep -qw "$feature" /proc/cpuinfo || skip "this processor has no $feature"
  done
  HALFPIX_ISA=$1 gives_pinned_digests halfpix -j "$2"
}

@test "the scalar kernels give the pinned digests" {
  on_instruction_set scalar 1
}

@test "AVX2 gives the pinned digests" {
  on_instruction_set avx2 3 avx2 fma
}

@test "AVX-512 gives the pinned digests" {
  on_instruction_set avx512 2 avx512f avx512bw avx512dq avx512vl
}

@test "NEON gives the pinned digests" {
  on_instruction_set neon 3 asimd
}

@test "CUDA gives the pinned digests" {
  gives_pinned_digests "${HALFPIX_GPU:-$HALFPIX-cuda-host}" --device cuda
}

@test "the C library's sine, whose last bit varies, is not linked" {
  run -0 nm --dynamic --undefined-only "$HALFPIX"
  [[ $output == *" remquo"* && ! $output =~ \ (sin|cos|sincos|pow)f?@ ]]
}

@test "--check accepts the manifest that 1.0 wrote, and not for another filter" {
  local rest=("then" crop --size 40x40 "then" normalize --mean 0.5 --std 0.25
    "$TESTDATA/checked" --check "$TESTDATA/checked.jsonl")
  halfpix resize --short 48 "${rest[@]}"
  fails 1 'digest differs.*0 matched, 5 failed' halfpix resize --short 48 --mode lanczos "${rest[@]}"
}
