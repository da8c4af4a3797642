"""--stats."""

import json

import numpy as np
import pytest
import tifffile
from datasets import (
    column,
    decoded,
    encoded,
    listing,
    tar,
    write,
)
from steps import noise, npy, run


def test_the_figures_are_numpys_over_files_shards_and_frames_and_threads_do_not_change_them():
    pictures = [encoded(width=1100 + i, height=30 * i + 1) for i in range(5)]
    write("a.tar", tar([("0.png", pictures[0]), ("0.txt", b"x"), ("1.png", pictures[1])]))
    for i in 2, 3, 4:
        write(f"in/{i}.png", pictures[i])
    printed = run("convert-fp32 a.tar in --stats -j 1")
    assert (
        printed
        == run("convert-fp32 a.tar in --stats -j 5")
        == run("convert-fp32 - --frames --stats", b"".join(pictures))
    )
    got, all = (
        json.loads(printed),
        np.hstack([decoded(p).reshape(3, -1) for p in pictures]).astype("f8", order="C"),
    )
    assert list(got) == ["files", "count", "mean", "std", "min", "max"]
    assert got["files"] == 5 and got["count"] == [all.shape[1]] * 3
    for key in "mean", "std", "min", "max":
        np.testing.assert_allclose(got[key], getattr(all, key)(axis=1), rtol=1e-13)
    assert listing() == ["a.tar", "in"]


def test_only_finite_samples_count_in_any_layout_and_a_large_mean_costs_no_precision():
    x = noise(2, 3, 4, 50, 60) + np.float32(1e6)
    x[0, 0, 0, :9], x[1, 0, 1, 7], x[:, 2] = np.nan, -np.inf, np.nan
    printed = run("convert-fp32 - --stats", npy(x))
    assert printed == run(
        "convert-fp32 - --stats --input-layout hwc", npy(np.moveaxis(x, 1, -1).copy())
    )
    got = json.loads(printed)
    for c in 0, 1:
        finite = x[:, c][np.isfinite(x[:, c])].astype("f8")
        assert (got["count"][c], got["min"][c], got["max"][c]) == (
            finite.size,
            finite.min(),
            finite.max(),
        )
        np.testing.assert_allclose(
            [got["mean"][c], got["std"][c]], [finite.mean(), finite.std()], rtol=1e-9
        )
    assert [got[key][2] for key in ("count", "mean", "std", "min", "max")] == [
        0,
        None,
        None,
        None,
        None,
    ]
    assert json.loads(run("flip - --stats --keep-type", npy(np.array([[-(2**40), 2**40]]))))[
        "std"
    ] == [2**40]


def test_an_input_that_fails_or_has_other_channels_is_left_out():
    write("in/a.png", encoded()), write("in/b.png", encoded(mode="L")), write("in/c.png", b"junk")
    printed = run(
        "flip in --stats --manifest m.jsonl",
        says="b.png: its result has 1 channel, but the first has 3",
        status=1,
    )
    assert printed == run("flip in/a.png --stats") and column("status") == [
        "ok",
        "failed",
        "failed",
    ]
    assert json.loads(run("flip in/c.png --stats", says="c.png", status=1))["mean"] == []
    for option in (
        "-o out/",
        "--stack",
        "--split",
        "--check m.jsonl",
        "--skip-existing",
        "--manifest -",
        "--layout hwc",
        "--batch-axis",
        "--squeeze",
        "--keep-metadata",
        "--quality 50",
    ):
        run(f"flip in --stats {option}", says="--stats", status=2)


@pytest.mark.parametrize("kind, hole", [("f4", -9999), ("i2", -9999), ("u2", 65535), ("u1", 3)])
def test_nodata_is_left_out_of_the_figures(kind, hole):
    heights = np.array([[100, hole], [120, 110]], kind)
    tifffile.imwrite("in.tif", heights, metadata=None, extratags=[(42113, "s", 0, str(hole))])
    found = json.loads(run("flip in.tif --unscaled --stats"))
    assert [found[key] for key in ("count", "min", "mean", "max")] == [[3], [100], [110], [120]]
    assert json.loads(run("flip in.tif --stats"))["count"] == [3]
    assert json.loads(run("flip in.tif --stats --keep-values"))["count"] == [4]
    full = np.iinfo(kind).max if kind[0] == "u" else 1
    found = json.loads(run("info --json in.tif"))
    assert [found[key] * full for key in ("min", "mean", "max")] == pytest.approx([100, 110, 120])


def test_unknown_flow_is_left_out_of_the_figures():
    flow = np.array([[1, 2], [1e10, 1e10], [3, 6]], "<f4")
    write("in.flo", b"PIEH" + np.array([3, 1], "<i4").tobytes() + flow.tobytes())
    assert json.loads(run("convert-fp32 in.flo --stats"))["mean"] == [2, 4]
    assert json.loads(run("info --json in.flo"))["mean"] == 3
    run("combine --op multiply --with 0.001 in.flo --stats", says="cannot be told", status=1)
