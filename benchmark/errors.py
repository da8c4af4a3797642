"""The one failure that the benchmark reports without a traceback."""


class BenchError(Exception):
    """Something could not be measured; the message says why."""
