"""Runs examples/ray_resize.py on a local Ray cluster. scripts/test-ray installs what that needs."""

import io
import runpy
import sys
import tempfile
from pathlib import Path

import halfpix
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ray
from PIL import Image

ROOT = Path(__file__).parents[2]
FILES = [(ROOT / "testdata" / name).read_bytes() for name in ("card.png", "checked/baseline.jpg")]
CHAIN = "resize --size 40x30 --channels rgb --quality 70"


@pytest.fixture(scope="module", autouse=True)
def _cluster():
    # pytest's own folder has too long a name for Ray's sockets.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        # Without this file, Ray asks the clouds' metadata servers where it runs, even with its
        # usage statistics off.
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        patch.setenv("HOME", folder)
        ray.init(
            "local",
            num_cpus=2,
            include_dashboard=False,
            object_store_memory=100 << 20,
            _node_ip_address="127.0.0.1",
            _temp_dir=folder,
        )
        yield
        ray.shutdown()


@pytest.mark.parametrize("as_rows", [False, True])
def test_good_rows_are_resized_and_bad_ones_dropped(tmp_path, monkeypatch, as_rows):
    images = [FILES[0], b"junk", FILES[1], None, FILES[1][:-900], FILES[0], b"", b"junk"]
    column = [{"bytes": image, "path": "gone.jpg"} for image in images] if as_rows else images
    table = pa.table({"number": range(8), "image": column})
    (tmp_path / "in").mkdir()
    for first in 0, 3, 6:  # the last file has no good row
        pq.write_table(table[first : first + 3], tmp_path / f"in/{first}.parquet")

    monkeypatch.chdir(tmp_path)
    arguments = [str(tmp_path / "in"), str(tmp_path / "out"), "--chain", CHAIN]
    monkeypatch.setattr(sys, "argv", ["ray_resize.py", *arguments])
    runpy.run_path(str(ROOT / "examples/ray_resize.py"), run_name="__main__")

    got = pq.read_table(tmp_path / "out").sort_by("number").to_pydict()
    assert got["number"] == [0, 2, 5]
    for number, image in zip(got["number"], got["image"], strict=True):
        file = image["bytes"] if as_rows else image
        assert file == halfpix.Chain(CHAIN).encode(images[number], "jpeg")
        assert Image.open(io.BytesIO(file)).size == (40, 30)
