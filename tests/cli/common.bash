# Loaded by every command-line test. Each test runs in an empty folder of its own, with the program
# under test (HALFPIX, by default build/halfpix) on the PATH as `halfpix`.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
HALFPIX=$(realpath "${HALFPIX:-$ROOT/build/halfpix}")
export ROOT HALFPIX TESTDATA=$ROOT/testdata

setup() {
  mkdir "$BATS_TEST_TMPDIR"/{bin,work}
  ln -s "$HALFPIX" "$BATS_TEST_TMPDIR/bin/halfpix"
  PATH=$BATS_TEST_TMPDIR/bin:$PATH
  cd "$BATS_TEST_TMPDIR/work" || return
}

# Runs Python code with NumPy as `np`. The system's Python is the one with Debian's NumPy and Pillow.
py() {
  "${PYTHON:-/usr/bin/python3}" -c "import numpy as np
$1" "${@:2}"
}

# fails STATUS PATTERN COMMAND...: the command exits so, and says something that matches.
fails() {
  local want=$1 pattern=$2 said code=0
  said=$("${@:3}" 2>&1 >/dev/null) || code=$?
  [[ $code == "$want" && $said =~ $pattern ]] && return
  echo "exit $code, not $want with /$pattern/: $said" >&2
  return 1
}
