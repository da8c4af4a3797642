"""Runs halfpix on files, for tests of what it says and leaves. Commands are split as by a shell."""

import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
HALFPIX = Path(os.environ.get("HALFPIX", ROOT / "build/halfpix")).resolve()


def finished(command, under=(), **options):
    """The ended process, with what it printed as text. `under` is a program that starts halfpix,
    with its arguments. The other options are subprocess.run's."""
    words = [*under, "halfpix", *shlex.split(command)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run(words, encoding="utf-8", errors="surrogateescape", **streams | options)


def fails(status, pattern, command, **options):
    """The command exits so, and says something that matches. Returns standard output."""
    done = finished(command, **options)
    assert done.returncode == status and re.search(pattern, done.stderr, re.S), (pattern, done)
    return done.stdout


def halfpix(command, **options):
    """The standard output of a command that succeeds."""
    return fails(0, "", command, **options)


def on_terminal(command, columns=200):
    """All that a command which succeeds sends to its terminal."""
    line = f"stty cols {columns}; TERM=xterm halfpix {command}"
    return subprocess.check_output(["script", "-qec", line, "/dev/null"], input="", text=True)
