"""Runs a command once for each call of a kind that it makes, failing that call."""

import itertools
import os
import subprocess
from pathlib import Path

CAUSES = {"ALLOCATION": "memory", "READ": "Input/output error", "WRITE": "No space left"}


def fail_each(kind, data, command, output, piped=False):
    """Each run must give the right file, or else one message with the cause and no change."""
    Path("input").write_bytes(data)
    words = [*command.split(), "-q", "-" if piped else "input", "-o", output]
    subprocess.run(["halfpix", *words], input=data, check=True)
    right, files = Path(output).read_bytes(), set(Path().iterdir())
    for call in itertools.count(1):
        Path(output).write_bytes(b"earlier")
        done = subprocess.run(
            [os.environ["HALFPIX"] + "-faulty", *words],
            input=data if piped else b"",
            env=os.environ | {f"FAIL_{kind}": str(call)},
            capture_output=True,
            check=False,
        )
        said = done.stderr.decode().splitlines()
        note = (kind, call, command, done.returncode, said)
        assert set(Path().iterdir()) == files, note
        if done.returncode == 0:
            assert Path(output).read_bytes() == right, note
            if not said:
                assert call > 2, note
                return
            assert kind == "ALLOCATION" and said == ["fault injected"], note
        else:
            assert Path(output).read_bytes() == b"earlier", note
            assert done.returncode == 1 and len(said) == 2 and CAUSES[kind] in said[1], note
