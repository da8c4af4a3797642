"""Standard input, output and error that are non-blocking, or that close early."""

import fcntl
import os
import subprocess
import threading
import time
from pathlib import Path

from commands import fails, finished
from steps import noise, npy, photo


def unblocked(command, data=b""):
    """The status and all output of a run through small non-blocking pipes. The input comes late and
    the output is read late, so that the program finds the one empty and the other full."""
    (source, feed), (drain, sink) = os.pipe(), os.pipe()
    for end in source, sink:
        os.set_blocking(end, False)
        fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, 4096)
    words = ["halfpix", *command.split()]
    process = subprocess.Popen(words, stdin=source, stdout=sink, stderr=sink)
    os.close(source)
    os.close(sink)

    def write():
        with os.fdopen(feed, "wb") as file:
            file.write(data)

    time.sleep(0.1)
    threading.Thread(target=write).start()
    time.sleep(0.1)
    with os.fdopen(drain, "rb") as file:
        printed = file.read()
    return process.wait(), printed


def test_non_blocking_pipes_lose_nothing():
    photo("a.png", 16, 12)
    names = [f"a-name-that-is-long-enough-to-fill-a-pipe-{i}.png" for i in range(200)]
    for name in names:
        Path(name).hardlink_to("a.png")
    listed = "\n".join(names).encode()
    for command, data in {
        "pad --pad 1 - -o -": npy(noise(3, 100, 100)),
        "info " + " ".join(names): b"",
        "pad --pad 1 --files-from - -n -o out/": listed,
        "pad --pad 1 --files-from - -o out/ --manifest -": listed,
    }.items():
        words = ["halfpix", *command.split()]
        wanted = subprocess.check_output(words, input=data, stderr=subprocess.STDOUT)
        assert len(wanted) > 8192
        assert unblocked(command, data) == (0, wanted)
    status, printed = unblocked("info " + " ".join(f"absent-{i}.png" for i in range(300)))
    assert (status, len(printed.splitlines())) == (1, 300)


def test_a_reader_that_has_had_enough_ends_text_in_silence_but_a_full_disk_is_named():
    photo("a.png", 16, 12)
    for command, status in {
        "info a.png": 1,
        "pad --pad 1 -n a.png -o b.png": 1,
        "compare a.png a.png": 2,
    }.items():
        reader, writer = os.pipe()
        os.close(reader)
        fails(status, r"\A\Z", command, stdout=writer)
        with Path("/dev/full").open("w") as full:
            done = finished(command, stdout=full)
        assert done.returncode == status and done.stderr.count("No space left") == 1
