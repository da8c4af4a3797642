"""halfpix.functional against NumPy, and where there is PyTorch, against that on seeded calls."""

import inspect
import os
import random

import halfpix
import numpy as np
import pytest
from halfpix.functional import grid_sample, interpolate, pad
from support import noise, same

CALLS = int(os.environ.get("CALLS", "400"))
FLOATS = ["float32", "float16", "bfloat16"]
ANY_TYPE = [*FLOATS, "float64", "uint8", "int8", "int16", "int32", "int64", "bool"]


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


@pytest.mark.parametrize("dtype", ["f4", "f2", "f8", "u1", "u2", "i8", "?", ">i4"])
def test_pad_and_nearest_keep_any_type_and_never_guess_channels_last(dtype):
    x = noise(2, 9, 7, 3, dtype=dtype)
    native = x.astype(x.dtype.newbyteorder("="))
    for ours, theirs in ("reflect", "reflect"), ("replicate", "edge"), ("circular", "wrap"):
        same(pad(x, (1, 2, 3, 0), ours), np.pad(native, [(0, 0), (0, 0), (3, 0), (1, 2)], theirs))
    widths = [(1, 0), (0, 2), (0, 0), (3, 1)]
    same(pad(x, sum(widths[::-1], ()), value=1), np.pad(native, widths, constant_values=1))
    same(interpolate(x[::-1], scale_factor=(2, 3)), native[::-1].repeat(2, 2).repeat(3, 3))


def test_filters_give_the_right_values_in_the_inputs_type():
    for dtype in "f4", "f2":
        line = np.array([[[0, 4, 8]]], dtype)
        same(
            interpolate(line, 5, mode="linear", align_corners=True),
            np.array([[[0, 2, 4, 6, 8]]], dtype),
        )
        same(interpolate(line, 2, mode="area"), np.array([[[2, 6]]], dtype))
        grid = np.array([[[[-0.5, 0], [1.5, 0]]]], "f4")
        same(grid_sample(line[None], grid, align_corners=True), np.array([[[[2, 4]]]], dtype))


def test_a_batch_of_large_pictures_gains_items():
    x = np.broadcast_to(np.uint8(1), (1, 3, 1200, 1200))
    same(pad(x, (0, 0, 0, 0, 0, 0, 1, 0), value=2), np.concatenate([2 * x, x]))


def test_an_empty_input_is_filled_with_the_value_as_any_other_is():
    same(pad(np.zeros((2, 0), "i2"), (1, 0), value=-2.5), np.full((2, 1), -2, "i2"))
    with pytest.raises(halfpix.Error, match="256"):
        pad(np.zeros((2, 0), "u1"), (1, 0), value=256)


def test_nearest_exact_settles_a_tie_as_pytorch_does_for_that_size():
    x = np.array([[[[0, 1]]]], "i8")
    for height, ones in (81, 23), (82, 24):
        assert interpolate(x, (height, 47), mode="nearest-exact")[0, 0, 0].sum() == ones


def test_a_large_input_on_many_threads():
    x = noise(3, 2, 300, 400, dtype="f4")
    same(pad(x, (2, 1), value=-1.5), np.pad(x, [(0, 0)] * 3 + [(2, 1)], constant_values=-1.5))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: pad(x, (1, 2, 3)), "pairs"),
        (lambda x: pad(x, (5, 0, 0, 0), "reflect"), "at most 4"),
        (lambda x: pad(x, (-4, -2)), "removes more"),
        (lambda x: pad(x, (1, 1, 1, 1), "replicate", 2), "no value"),
        (lambda x: pad(x.astype("u1"), (1, 1), value=256), "256"),
        (lambda x: pad(x.astype("c8"), (1, 1)), "complex64"),
        (lambda x: pad(x.tolist(), (1, 1)), "not list"),
        (lambda x: interpolate(x), "either"),
        (lambda x: interpolate(x, 2.5), "`size`"),
        (lambda x: interpolate(x, (2, 2, 2)), "needs 2"),
        (lambda x: interpolate(x, scale_factor=0.1), "above 0"),
        (lambda x: interpolate(x, 2, mode="trilinear"), "4 axes"),
        (lambda x: interpolate(x, 2, align_corners=False), "no align_corners"),
        (lambda x: interpolate(x, 2, None, "bicubic", True, antialias=True), "does not go with"),
        (lambda x: interpolate(x.astype("f8"), 2, mode="bilinear"), "not float64"),
        (lambda x: grid_sample(x, np.zeros((2, 3, 3, 2), "f4")), "shapes"),
        (lambda x: grid_sample(x, np.zeros((1, 3, 3, 2), "u1")), "floats"),
        (lambda x: grid_sample(x, np.zeros((1, 3, 3, 2), "f4"), padding_mode="wrap"), "wrap"),
    ],
)
def test_what_cannot_be_done_raises(call, cause):
    with pytest.raises(halfpix.Error, match=cause):
        call(noise(1, 2, 4, 5, dtype="f4"))


def test_the_signatures_are_pytorchs(torch):
    def defaults(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    for ours in pad, interpolate, grid_sample:
        assert defaults(ours) == defaults(getattr(torch.nn.functional, ours.__name__))


def draw(torch, rng, shape, name):
    """A tensor that lies in memory in some order."""
    order = rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.5 else range(len(shape))
    stored, dtype = [shape[axis] for axis in order], getattr(torch, name)
    if dtype.is_floating_point:
        x = torch.rand(stored, dtype=torch.float64).to(dtype)
    else:
        x = torch.randint(2 if name == "bool" else torch.iinfo(dtype).max, stored, dtype=dtype)
    return x.permute(*np.argsort(order))


def check(torch, got, x, want, what, exact):
    """`want` is exact, or else is in fp64, for `got` to be within its last rounding of."""
    assert (got.dtype, got.shape, got.is_contiguous()) == (x.dtype, want.shape, True), what
    if exact:
        assert torch.equal(got, want.to(x.dtype)), what
    else:
        most = 2e-5 + want.abs() * torch.finfo(x.dtype).eps / 2
        assert ((got.double() - want).abs() <= most).all(), what


def test_pad_is_pytorchs(torch):
    compared = 0
    for seed in range(CALLS):
        rng = random.Random(seed)
        mode = rng.choice(["constant", "reflect", "replicate", "circular"])
        rank = rng.randint(1, 6) if mode == "constant" else rng.randint(2, 5)
        axes = rng.randint(0, rank) if mode == "constant" else rank - rng.randint(1, 2)
        x = draw(torch, rng, [rng.randint(3, 7) for _ in range(rank)], rng.choice(ANY_TYPE))
        amounts = [rng.randint(-2, 4) for _ in range(2 * axes)]
        value = rng.choice([None, 1, 0.1, 7.9, 100]) if mode == "constant" else None
        pairs = zip(x.shape[::-1], amounts[::2], amounts[1::2], strict=False)
        if mode == "circular" and any(max(a, b) > side + min(a, b) for side, a, b in pairs):
            continue  # PyTorch then returns samples that it has not set
        try:  # PyTorch pads bool only with a constant
            wide = x.to(torch.uint8) if x.dtype == torch.bool and mode != "constant" else x
            want = torch.nn.functional.pad(wide, amounts, mode, value)
        except (RuntimeError, NotImplementedError):
            continue
        check(torch, pad(x, amounts, mode, value), x, want, (seed, mode, amounts, x.shape), True)
        compared += 1
    assert compared > CALLS / 2


def test_interpolate_is_pytorchs(torch):
    filters = {3: ["linear"], 4: ["bilinear", "bicubic"], 5: ["trilinear"]}
    for seed in range(CALLS):
        rng = random.Random(seed)
        rank = rng.choice([3, 4, 4, 5])
        mode = rng.choice(["nearest", "nearest-exact", "area", *filters[rank] * 2])
        exact, options = "nearest" in mode, {"mode": mode}
        shape = [
            rng.randint(1, 3),
            rng.randint(1, 5),
            *(rng.randint(3, 14) for _ in range(rank - 2)),
        ]
        x = draw(torch, rng, shape, rng.choice(ANY_TYPE if exact else FLOATS))
        if rng.random() < 0.5:
            options["size"] = rng.choice([9, [rng.randint(1, 20) for _ in shape[2:]]])
        else:
            factors = [rng.choice([0.5, 1, 2, 1.05, 2.05, rng.uniform(0.4, 3)]) for _ in shape[2:]]
            options["scale_factor"] = rng.choice([factors[0], factors])
            options["recompute_scale_factor"] = rng.choice([None, False, True])
        if mode in filters[rank]:
            options["align_corners"] = rng.choice([None, False, True])
            options["antialias"] = rank == 4 and not options["align_corners"] and rng.random() < 0.5
        if exact:  # PyTorch moves only some types, so it is asked where each sample goes
            numbers = torch.arange(x.numel(), dtype=torch.float32).reshape(shape)
            want = x.flatten()[torch.nn.functional.interpolate(numbers, **options).long()]
        else:
            want = torch.nn.functional.interpolate(x.double().contiguous(), **options)
        if options.get("antialias") and want.shape[-1] == 1:
            continue  # PyTorch 2.10 then repeats the first row
        check(torch, interpolate(x, **options), x, want, (seed, shape, options), exact)


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
def test_antialiased_bytes_are_pytorchs(torch, mode):
    x = torch.randint(256, (2, 3, 31, 45), dtype=torch.uint8)
    for size in (12, 20), (50, 45), (7, 99):
        want = torch.nn.functional.interpolate(x, size, mode=mode, antialias=True)
        assert torch.equal(interpolate(x, size, mode=mode, antialias=True), want)


def test_grid_sample_is_pytorchs(torch):
    for seed in range(CALLS):
        rng = random.Random(seed)
        axes = rng.choice([2, 2, 3])
        mode = rng.choice(["nearest", "bilinear", "bicubic"][: 5 - axes])
        options = mode, rng.choice(["zeros", "border", "reflection"]), rng.random() < 0.5
        shape = [rng.randint(1, 3), rng.randint(1, 5), *(rng.randint(1, 9) for _ in range(axes))]
        x = draw(torch, rng, shape, rng.choice(ANY_TYPE if mode == "nearest" else FLOATS))
        sides = [shape[0], *(rng.randint(1, 9) for _ in range(axes)), axes]
        kind = rng.choice(FLOATS)
        grid = draw(torch, rng, sides, kind).sub_(0.5).mul_(3)
        if mode == "nearest":
            numbers = torch.arange(1, x.numel() + 1, dtype=torch.float32).reshape(shape)
            where = torch.nn.functional.grid_sample(numbers, grid.float(), *options).long()
            want = torch.cat([x.new_zeros(1), x.flatten()])[where]
        else:
            want = torch.nn.functional.grid_sample(x.double(), grid.double(), *options)
        what = seed, shape, options, kind
        check(torch, grid_sample(x, grid, *options), x, want, what, mode == "nearest")


def test_an_empty_batch_stays_empty(torch):
    x = torch.zeros(0, 3, 4, 5, dtype=torch.bfloat16)
    assert pad(x, (1, 1, 1, 0), "reflect").shape == (0, 3, 5, 7)
    assert interpolate(x, (2, 9), mode="bilinear").shape == (0, 3, 2, 9)
    assert grid_sample(x, torch.zeros(0, 6, 7, 2)).shape == (0, 3, 6, 7)
    assert torch.equal(pad(x[:, 0, 0], (0, 0, 1, 1), value=2), x.new_full((2, 5), 2))
