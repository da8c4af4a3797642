"""Measures a whole command: from file to file, start-up included, on all cores."""

from collections.abc import Iterator
from functools import partial

from . import process
from .agreement import check_images, psnr_of
from .command_cases import Contest, Rival
from .program import Program
from .results import HALFPIX, CommandRow, Ratio, Results
from .timing import take_turns, turn_of


def _ratios(rival: Rival, ours: CommandRow, theirs: CommandRow) -> Iterator[Ratio]:
    ratio = partial(Ratio, ours.case)
    if rival.least_speedup:
        yield ratio(f"speed against {rival.name}", theirs.ms / ours.ms, rival.least_speedup)
    if rival.most_time:
        yield ratio(f"time against {rival.name}", ours.ms / theirs.ms, rival.most_time, True)
    if rival.most_size and ours.output_bytes and theirs.output_bytes:
        size = ours.output_bytes / theirs.output_bytes
        yield ratio(f"file size against {rival.name}", size, rival.most_size, True)


def _closeness(case: str, contest: Contest, program: Program) -> Iterator[Ratio]:
    if contest.exact:
        arguments, least = contest.exact
        ours, exact = program.scratch / "ours.png", program.scratch / "exact.png"
        process.run([program.path, *contest.arguments, "-o", ours])
        process.run([program.path, *arguments, "-o", exact])
        psnr = psnr_of("the exact result", ours, exact)
        yield Ratio(case, "PSNR against the exact result", psnr, least, unit=" dB")


def measure(case: str, contest: Contest, program: Program, rounds: int, results: Results) -> None:
    output = program.scratch / f"halfpix.{contest.extension}"
    halfpix = Rival(HALFPIX, [program.path, *contest.arguments, "-o", output], output)
    rivals = list(contest.rivals)
    if contest.yardstick:
        name, arguments, most = contest.yardstick
        argv = [program.path, *arguments, "-o", output.with_stem("yardstick")]
        rivals.append(Rival(f"{HALFPIX}, {name}", argv, None, most_time=most))
    everyone = (halfpix, *rivals)

    peaks = {each.name: process.peak_bytes(each.argv) for each in everyone}
    for rival in rivals:
        if rival.output:
            check_images(rival.name, output, rival.output, contest.least_psnr)
    turns = {each.name: turn_of(partial(process.run, each.argv)) for each in everyone}
    ms = take_turns(turns, rounds)

    rows = {}
    for each in everyone:
        size = each.output.stat().st_size if each.output else None
        rows[each.name] = CommandRow(case, each.name, ms[each.name], peaks[each.name], size)
    results.commands += rows.values()
    for rival in rivals:
        results.ratios += _ratios(rival, rows[HALFPIX], rows[rival.name])
    results.ratios += _closeness(case, contest, program)
