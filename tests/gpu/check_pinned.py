"""Holds a GPU to every digest of testdata/pinned.txt. It writes its files to the current folder.

Usage: check_pinned.py PROGRAM

The library runs all the lines that it can, in one process, since CUDA is slow to start. The program
runs the rest.
"""

import contextlib
import io
import sys
from pathlib import Path

import library_pinned
import pinned

HERE = Path(__file__).resolve().parent

(program,) = sys.argv[1:]
for file in (HERE.parents[1] / "testdata").iterdir():
    Path(file.name).symlink_to(file)
table = Path("pinned.txt").read_text()
print("through the library:", end=" ")
library_pinned.main(table, program, HERE / "to_npy")

rows = [line for line in table.splitlines() if line[:1].isalnum()]
rest = [line for line in rows if not library_pinned.can_express(line.split())]
with contextlib.redirect_stdout(io.StringIO()) as got:
    pinned.print_table("\n".join(rest), program, ["--device", "cuda"])
wrong = [line for line in rest if line not in got.getvalue().splitlines()]
assert not wrong, wrong
print("through the program:", len(rest))
