"""Times halfpix against its peers. Start it with scripts/bench, which installs them."""

import os

# For the programs that are timed. Importing OpenCV later points LD_LIBRARY_PATH at the peers'
# libraries, which would take the place of those that the programs were built with.
STARTING_ENVIRONMENT = dict(os.environ)
