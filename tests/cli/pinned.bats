#!/usr/bin/env bats
# The samples that a release has given, which no later one may change. See testdata/README.md.
load common

# gives_pinned_digests THIRD PROGRAM [OPTION]...
# A plain build runs every command. ASan is several times slower, so there the scalar kernels, the
# vector kernels and CUDA each take one third of the commands: 0, 1 or 2.
gives_pinned_digests() {
  local every=1
  [[ $(nm --dynamic "$2") != *__asan_init* ]] || every=3
  ln -s "$TESTDATA"/* .
  awk -v every=$every -v third="$1" '/^[0-9a-f]/ && n++ % every == third % every' pinned*.txt >want.txt
  [[ -s want.txt ]]
  "${PYTHON:-/usr/bin/python3}" "$BATS_TEST_DIRNAME/pinned_formats.py" want.txt "${@:2}" >got.txt
  diff want.txt got.txt
}

# on_instruction_set NAME THIRD THREADS [FEATURE]...: skips only if the processor lacks a feature, as
# Linux names them. Otherwise the program must have those kernels.
on_instruction_set() {
  local feature
  for feature in "${@:4}"; do
    grep -qw "$feature" /proc/cpuinfo || skip "this processor has no $feature"
  done
  HALFPIX_ISA=$1 gives_pinned_digests "$2" "$HALFPIX" -j "$3"
}

@test "the scalar kernels give the pinned digests" {
  on_instruction_set scalar 0 1
}

@test "AVX2 gives the pinned digests" {
  on_instruction_set avx2 1 3 avx2 fma
}

@test "AVX-512 gives the pinned digests" {
  on_instruction_set avx512 1 2 avx512f avx512bw avx512dq avx512vl
}

@test "NEON gives the pinned digests" {
  on_instruction_set neon 1 3 asimd
}

@test "CUDA gives the pinned digests" {
  gives_pinned_digests 2 "${HALFPIX_GPU:-$HALFPIX-cuda-host}" --device cuda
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
