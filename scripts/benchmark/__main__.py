"""Times halfpix against its peers and prints a Markdown report.

The exit status is 1 if a case could not be measured, as when a peer and halfpix compute
different pictures. A missed target is only reported.
"""

import argparse
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from . import chart, commands, kernels, library, machine, memory, photos, report
from .batches import BATCH_CASES
from .command_cases import COMMAND_CASES
from .containers import CONTAINER_CASES
from .errors import BenchError
from .kernel_cases import KERNEL_CASES
from .paths import CACHE, ROOT
from .program import Program
from .python_cases import PYTHON_CASES
from .results import Results

RECORD_MARK = "<!-- scripts/bench --record writes the rest. -->"
KERNELS = {case.name: case for case in KERNEL_CASES}
MANY_PICTURES = BATCH_CASES | CONTAINER_CASES | PYTHON_CASES
NAMES = [*KERNELS, *COMMAND_CASES, *MANY_PICTURES, *library.CASES]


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
    add("--record", action="store_true", help="put the report and its chart into docs/")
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


def _record(text: str, picture: str) -> None:
    page = ROOT / "docs" / "performance.md"
    prose = page.read_text().partition(RECORD_MARK)[0]
    page.write_text(f"{prose}{RECORD_MARK}\n\n{text}\n")
    page.with_suffix(".svg").write_text(picture)


def _run(options: argparse.Namespace, program: Program) -> Results:
    facts = machine.describe(program)
    facts.append(f"Each time is a median over {options.rounds} rounds, the contenders taking turns")
    if any(name in COMMAND_CASES or name in MANY_PICTURES for name in options.cases):
        photo = photos.choose(options.photos) if options.photos else photos.synthetic()
        width, height = photos.size_of(photo)
        facts.append(f"Photo: {photo.name}, {width}x{height}, {photo.stat().st_size / 1e6:.1f} MB")

    results = Results()
    for number, name in enumerate(options.cases, 1):
        print(f"[{number}/{len(options.cases)}] {name}", file=sys.stderr)
        try:
            if name in KERNELS:
                kernels.measure(KERNELS[name], program, options.rounds, results)
            elif name in library.CASES:
                library.CASES[name](name, program, options.rounds, results)
            elif name in MANY_PICTURES:
                MANY_PICTURES[name](name, photo, program, options.rounds, results)
            else:
                contest = COMMAND_CASES[name](photo, program.scratch)
                commands.measure(name, contest, program, options.rounds, results)
        except BenchError as error:
            print(f"bench: {name}: {error}", file=sys.stderr)
            results.failures[name] = str(error)
    results.ratios += [mean for _, mean in kernels.means(results)]
    text = report.markdown(facts, results)
    print(text)
    if options.record and not results.failures:
        _record(text, chart.svg(results))
    return results


def main() -> int:
    options = _parse()
    if options.list:
        print("\n".join(options.cases))
        return 0
    memory.keep_heap_warm()
    CACHE.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix="run-", dir=CACHE) as scratch:
            results = _run(options, Program(options.program.absolute(), Path(scratch)))
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 1 if results.failures else 0


if __name__ == "__main__":
    sys.exit(main())
