# For tests of what the steps compute. Load it after common.

# Runs the Python on standard input with the names of steps.py.
check() {
  PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$BATS_TEST_DIRNAME py "from steps import *
$(cat)"
}
