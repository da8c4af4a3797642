#!/usr/bin/env bats
# Runs pytest on the package that `make python` lays out. scripts/check-python adds PyTorch.
load ../cli/common

@test "pytest passes" {
  PYTHONPATH=${HALFPIX%/*}/python "${PYTHON:-/usr/bin/python3}" -m pytest -q "$BATS_TEST_DIRNAME"
}
