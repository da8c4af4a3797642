"""Chains, files, batches, failures and warnings."""

import mmap
import os
import pickle
import shlex
import subprocess

import halfpix
import numpy as np
import pytest
from support import CARD, PALETTE, PHOTO, PROGRAM, SHRINK, from_program, noise, same


@pytest.mark.parametrize(
    "text",
    ["preset imagenet then convert-fp16", "pad --pad 1 --depth 16 --layout hwc --batch-axis"],
)
def test_a_file_gives_the_programs_result_however_it_is_given(text):
    chain, want, data = halfpix.Chain(text), from_program(text, PHOTO), PHOTO.read_bytes()
    with PHOTO.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        spread = memoryview(np.frombuffer(data, "u1").repeat(2))[::2]
        for source in PHOTO, str(PHOTO), data, bytearray(data), memoryview(data), spread, mapped:
            same(chain(source), want)


def test_a_name_need_not_be_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"\xff.jpg")
    with pytest.raises(halfpix.Error) as failure:
        halfpix.Chain(SHRINK)(path)
    assert str(failure.value).startswith(f"{path}: ")
    path.symlink_to(PHOTO)
    same(halfpix.Chain(SHRINK)(path), from_program(SHRINK, PHOTO))


def test_words_and_pickles_make_the_same_chain(tmp_path):
    operand = tmp_path / "it's a file.npy"
    np.save(operand, np.float32([[[1]], [[2]], [[3]]]))
    words = ["combine", "--op", "add", "--with", operand]
    text = shlex.join(map(str, words))
    for steps in text, words, iter(words):
        chain = halfpix.Chain(steps)
        for copy in chain, pickle.loads(pickle.dumps(chain)), eval(repr(chain)):
            same(copy(PHOTO), from_program(text, PHOTO))


def test_the_version_is_the_programs():
    said = subprocess.check_output([PROGRAM, "--version"], text=True)
    assert said == f"halfpix {halfpix.__version__}\n"


def test_a_batch_stacks_sources_of_any_kind():
    chain = halfpix.Chain(SHRINK)
    sources = [PHOTO, PALETTE.read_bytes(), noise(3, 40, 30), str(CARD)] * 3
    want = np.stack([chain(source) for source in sources])
    same(chain.batch(iter(sources)), want)
    out = np.empty_like(want)
    assert chain.batch(sources, out=out) is out
    same(out, want)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.png", "missing.png: "),
        ("a\0b", "null character"),
        (b"", "empty"),
        (PHOTO.read_bytes()[:1500], "truncated"),
        (None, "not NoneType"),
        ([[1, 2]], "not list"),
        (np.zeros((3, 9, 9), "c8"), "complex64"),
        (np.zeros((3, 9, 9), object), "object"),
        (np.zeros((3, 0, 9)), "empty"),
        (np.zeros((9, 9, 3)), "--input-layout hwc"),
    ],
    ids=range(10),
)
def test_a_bad_source_raises_and_a_batch_names_it(source, message):
    chain = halfpix.Chain(SHRINK)
    with pytest.raises(halfpix.Error, match=message):
        chain(source)
    with pytest.raises(halfpix.Error, match=f"^input 2: .*{message}"):
        chain.batch([PHOTO, PHOTO, source, PHOTO])


@pytest.mark.parametrize(
    ("sources", "message"),
    [([], "not 0"), ("a.png", "list"), (PHOTO, "list"), ([PHOTO, CARD], "^input 1: .*alike")],
)
def test_a_bad_batch_raises(sources, message):
    with pytest.raises(halfpix.Error, match=message):
        halfpix.Chain("convert-fp16").batch(sources)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("", "empty"),
        ("resize --siz 3x3", "--size"),
        ("flip\0 then flip", "null character"),
        (["pad", "--pad", 1], "1 cannot be a word"),
        (None, "not NoneType"),
    ],
)
def test_a_bad_chain_raises(steps, message):
    with pytest.raises(halfpix.Error, match=message) as failure:
        halfpix.Chain(steps)
    assert pickle.loads(pickle.dumps(failure.value)).args == failure.value.args


def test_warnings_point_at_the_caller_and_name_the_item():
    small, large = np.zeros((4, 4), "f4"), np.full((4, 4), 1e9, "f4")
    with pytest.warns(UserWarning, match="fp16") as caught:
        halfpix.Chain("convert-fp16")(large)
        halfpix.Chain("convert-fp16").batch([small, large])
    assert [warning.filename for warning in caught] == [__file__] * 2
    assert str(caught[1].message) == f"input 1: {caught[0].message}"
    with pytest.raises(halfpix.Error, match="--strict"):
        halfpix.Chain("convert-fp16 --strict")(large)


def test_a_value_that_the_result_cannot_hold_fails_with_a_kept_plan_too():
    chain = halfpix.Chain("pad --pad 1 --value -1 --unscaled --depth 8")
    for _ in range(3):
        with pytest.raises(halfpix.Error, match="-1 does not fit"):
            chain(np.ones((4, 4), "u1"))
