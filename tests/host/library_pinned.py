"""Holds the library to the digests of a table like testdata/pinned.txt.

Usage: library_pinned.py TABLE PROGRAM TO_NPY

It leaves out only what the library cannot express, `fill` and JPEG output, and the bf16 results
of safetensors output, which TO_NPY cannot store.
"""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pinned

FILE = re.compile(r".*\.(npy|png|jpg)")
NAMES_A_FILE = {"--grid", "--map", "--flow", "--with"}


def chain_and_input(words):
    """PNG holds the same levels as an array of its depth."""
    (at,) = (
        i for i, w in enumerate(words) if FILE.fullmatch(w) and words[i - 1] not in NAMES_A_FILE
    )
    source, chain = words[at], " ".join(map(shlex.quote, words[:at] + words[at + 1 :]))
    depth = "" if "--depth" in words else "--depth 16" if source[:3] == "u16" else "--depth 8"
    return re.sub(r"--bench \d+", "", chain.replace("-f png", depth)), source


def can_express(row):
    return row[1] != "fill" and not {"jpeg", "safetensors"} & set(row)


def main(table, program, to_npy):
    pinned.make_inputs(table)
    rows = [line.split() for line in table.splitlines() if line[:1].isalnum()]
    rows = [row for row in rows if can_express(row)]
    jobs = [chain_and_input(row[1:]) for row in rows]
    lines = "".join(f"{source}\t{at}\t{chain}\n" for at, (chain, source) in enumerate(jobs))
    done = subprocess.run([to_npy], input=lines, capture_output=True, text=True)
    failures = [line for line in done.stdout.splitlines() if ": warning: " not in line]
    assert not (done.returncode or failures or done.stderr), (
        done.returncode,
        failures,
        done.stderr,
    )

    info = subprocess.check_output([program, "info", "--json", *map(str, range(len(rows)))])
    digests = {int(got["file"]): got["digest"] for got in map(json.loads, info.splitlines())}
    wrong = [" ".join(row) for at, row in enumerate(rows) if digests[at] != row[0]]
    assert not wrong, wrong
    print(len(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_text(), *sys.argv[2:])
