"""Times halfpix against its peers and prints a Markdown report.

A case that cannot be measured, as when a peer and halfpix compute different pictures, is left out,
and makes the exit status 1. A missed target is only reported.
"""

import argparse
import copy
import hashlib
import pickle
import sys
import tempfile
import time
import traceback
from fnmatch import fnmatchcase
from pathlib import Path

from . import commands, kernels, library, machine, manual, memory, photos, report
from .batches import BATCH_CASES
from .command_cases import COMMAND_CASES
from .containers import CONTAINER_CASES
from .decoders import DECODER_CASES
from .errors import BenchError
from .headers import HEADER_CASES
from .kernel_cases import KERNEL_CASES
from .paths import CACHE, ROOT
from .program import Program
from .python_cases import PYTHON_CASES
from .results import Results

KERNELS = {case.name: case for case in KERNEL_CASES}
JOBS = DECODER_CASES | BATCH_CASES | HEADER_CASES
JOBS |= CONTAINER_CASES | PYTHON_CASES
NAMES = [*KERNELS, *COMMAND_CASES, *JOBS, *library.CASES]


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="example: scripts/bench 'shrink-*' photo",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="a case's name or a glob pattern; default all")
    add("--list", action="store_true", help="print the cases' names instead of running them")
    add("--rounds", type=int, default=5, metavar="N", help="turns for each contender; default 5")
    add(
        "--photos",
        type=Path,
        metavar="DIR",
        help="take the baseline JPEG in DIR that is nearest 13 megapixels, not a generated one",
    )
    add(
        "--program",
        type=Path,
        default=ROOT / "build" / "halfpix",
        metavar="PATH",
        help="time this program, instead of making and timing build/halfpix",
    )
    add("--record", action="store_true", help="write the ratios into docs/ and the README")
    add("--resume", action="store_true", help="keep the last run's results, and measure the rest")
    options = parser.parse_intermixed_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.record and options.cases:
        parser.error("--record takes a run of all the cases")
    patterns = options.cases or ["*"]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in NAMES):
            parser.error(f"no case matches {pattern!r}; see --list")
    options.cases = [name for name in NAMES if any(fnmatchcase(name, p) for p in patterns)]
    return options


def _measure(name: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    if name in KERNELS:
        kernels.measure(KERNELS[name], program, rounds, results)
    elif name in library.CASES:
        library.CASES[name](name, program, rounds, results)
    elif name in JOBS:
        JOBS[name](name, photo, program, rounds, results)
    else:
        contest = COMMAND_CASES[name](photo, program.scratch)
        commands.measure(name, contest, program, rounds, results)


def _run(options: argparse.Namespace, program: Program) -> Results:
    photo = photos.choose(options.photos) if options.photos else photos.synthetic()
    width, height = photos.size_of(photo)
    facts = machine.describe(program)
    facts["Photo"] = f"{photo.name}, {width}x{height}, {photo.stat().st_size / 1e6:.1f} MB"
    facts["Rounds"] = str(options.rounds)
    digest = hashlib.sha256(program.path.read_bytes() + repr(facts).encode()).hexdigest()
    saved = CACHE / f"results-{digest[:12]}.pickle"
    if options.resume and not saved.exists():
        raise BenchError("no run of this program, with this photo and these rounds, to resume")
    results: Results = pickle.loads(saved.read_bytes()) if options.resume else Results(facts)
    results.failures.clear()

    start = time.monotonic()
    names = [name for name in options.cases if name not in results.measured]
    for number, name in enumerate(names, 1):
        print(f"[{number}/{len(names)}, {time.monotonic() - start:.0f} s] {name}", file=sys.stderr)
        before = copy.deepcopy(results)
        try:
            _measure(name, photo, program, options.rounds, results)
            results.measured.append(name)
        except Exception as error:  # a peer can raise anything
            cause = str(error) if isinstance(error, BenchError) else traceback.format_exc()
            print(f"bench: {name}: {cause}", file=sys.stderr)
            results = before
            results.failures[name] = cause.splitlines()[-1]
        saved.write_bytes(pickle.dumps(results))
    results.ratios += [mean for _, mean in kernels.means(results)]
    return results


def main() -> int:
    options = _parse()
    if options.list:
        print("\n".join(options.cases))
        return 0
    memory.keep_heap_warm()
    CACHE.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix="halfpix-bench-") as scratch:
            results = _run(options, Program(options.program.absolute(), Path(scratch)))
        print(report.markdown(results))
        if options.record:
            manual.record(results)
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 1 if results.failures else 0


if __name__ == "__main__":
    sys.exit(main())
