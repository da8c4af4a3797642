# For tests of shards, frames, --split and --stats. Load it after common.

# Runs the Python on standard input with the names of datasets.py.
check() {
  PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$ROOT/tests/cli py "from datasets import *
$(cat)"
}
