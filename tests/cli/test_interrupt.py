"""The progress bar."""

import os
import re
import threading
import time
from pathlib import Path

from commands import on_terminal
from datasets import (
    encoded,
    write,
)


def test_a_terminal_gets_a_bar_with_count_rate_and_time_left_which_fits_it():
    write("in/a.png", encoded()), write("in/b.png", encoded()), write("in/z.png", encoded())
    slow = encoded("JPEG", 1100, 1100, quality=90)
    os.mkfifo("in/slow.jpg")

    def feed():
        """With a pause, so that there is time to draw."""
        with Path("in/slow.jpg").open("wb") as pipe:
            pipe.write(slow[:500000]), pipe.flush(), time.sleep(0.5), pipe.write(slow[500000:])

    wanted = {80: r"\[#+-+\] 2/4  [\d.]+ files/s  0:\d\d left", 24: r"2/4  0:\d\d left", 6: "2/4"}
    for columns, want in wanted.items():
        threading.Thread(target=feed, daemon=True).start()
        screen = on_terminal(
            "pad --pad 1 in/a.png in/b.png in/slow.jpg in/z.png -j 1 -o out/", columns
        )
        *bars, closing = screen.strip("\n").split("\n")  # reading has turned each CR into LF
        bars = [bar.removesuffix("\033[K") for bar in bars]
        assert all(len(bar) < columns for bar in bars), bars
        assert any(re.fullmatch(want, bar) for bar in bars), bars
        assert "\033[Khalfpix: 4 done, 0 skipped, 0 failed" in closing, closing
