"""Keeps Ray to this machine. It reads these settings when it is imported."""

import os

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # its address is then the loopback one
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
