"""Takes medians with the contenders in turn, so that a slow spell of the machine hits them all."""

import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import TypeVar

Key = TypeVar("Key")

# One contender's share of a round; returns its time per run in milliseconds.
Turn = Callable[[], float]

TURN_MS = 50.0


def time_once(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def runs_per_turn(estimate_ms: float, at_least: int = 1) -> int:
    return max(at_least, min(200, round(TURN_MS / max(estimate_ms, 0.001))))


def turn_of(call: Callable[[], object]) -> Turn:
    """A turn that repeats `call`, so that the caches its predecessor left cost it little."""
    runs = runs_per_turn(time_once(call))
    return lambda: median(time_once(call) for _ in range(runs))


def take_turns(turns: Mapping[Key, Turn], rounds: int) -> dict[Key, float]:
    """Each contender's median over the rounds, in milliseconds."""
    samples: dict[Key, list[float]] = {key: [] for key in turns}
    for _ in range(rounds):
        for key, turn in turns.items():
            samples[key].append(turn())
    return {key: median(times) for key, times in samples.items()}
