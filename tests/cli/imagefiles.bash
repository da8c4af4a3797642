# For tests that make their own files.
export PYTHONPATH=$ROOT/tests/cli${PYTHONPATH:+:$PYTHONPATH}

# Runs the Python code on standard input, with the names of imagefiles.py at hand.
with_files() {
  py "from imagefiles import *
$(cat)" "$@"
}
