"""pad, interpolate and grid_sample, with the signatures and defaults of torch.nn.functional.

Each takes a PyTorch tensor, on the CPU or a CUDA GPU, or a NumPy array, with channels first. The
result is new and contiguous, and has the input's kind, type and device. Filters compute in fp32 and
round once. What these functions cannot do raises halfpix.Error, as does a tensor that requires a
gradient while gradients are on.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from ._arrays import is_on_gpu, is_torch, type_name
from ._chain import as_side_input
from ._library import Error
from ._operation import Layout, Operation, Shape, checked, empty

__all__ = ["grid_sample", "interpolate", "pad"]

_Number = TypeVar("_Number", int, float)
_KEPT = 256  # operations of each function, by shape, type and arguments

# The ranks that each mode of interpolate takes.
_RANKS = {
    "nearest": (3, 4, 5),
    "nearest-exact": (3, 4, 5),
    "area": (3, 4, 5),
    "linear": (3,),
    "bilinear": (4,),
    "bicubic": (4,),
    "lanczos": (4,),
    "trilinear": (5,),
}


def _require(condition: object, message: str) -> None:
    if not condition:
        raise Error(message)


def _numbers(
    given: Any, kind: Callable[[Any], _Number], name: str, count: int = 1
) -> tuple[_Number, ...]:
    """A sequence of numbers, or one that stands for `count` of them."""
    try:
        if isinstance(given, tuple | list) or getattr(given, "shape", None):
            return tuple(map(kind, given))
        return (kind(given),) * count
    except (TypeError, ValueError) as error:
        raise Error(f"`{name}` cannot be {given!r}: {error}") from None


def _listed(numbers: Sequence[float]) -> str:
    return ",".join(map(repr, numbers))


def _blending(dtype: Any, mode: str) -> str:
    """What ends a chain that blends samples, so that they come back in their type."""
    name = type_name(dtype)
    _require(
        name in ("float32", "float16", "bfloat16"),
        f"mode {mode!r} takes float32, float16 or bfloat16, not {name}; convert the input",
    )
    return " then convert-bf16" if name == "bfloat16" else ""


def _as_stored(value: Any, dtype: Any) -> str:
    """The text of the sample that PyTorch makes of a number."""
    name = type_name(dtype)
    if name == "bool":
        return str(int(bool(value)))
    if "float" in name:
        return repr(float(value))
    _require(math.isfinite(value), f"{name} cannot hold the value {value}")
    return str(int(value))


def _padded_shape(shape: Shape, amounts: Shape, mode: str) -> Shape:
    axes, rank = len(amounts) // 2, len(shape)
    _require(
        len(amounts) % 2 == 0 and axes <= rank,
        f"`pad` must be pairs, for at most the input's {rank} axes, not {amounts}",
    )
    _require(
        mode in ("constant", "reflect", "replicate", "circular"),
        f"the mode must be 'constant', 'reflect', 'replicate' or 'circular', not {mode!r}",
    )
    _require(
        mode == "constant" or (1 <= axes <= 3 and rank - axes in (1, 2)),
        f"mode {mode!r} pads the last 1 to 3 axes, after 1 or 2 others, not {axes} of {shape}",
    )
    padded = list(shape)
    for axis in range(axes):
        side, pair = shape[~axis], amounts[2 * axis : 2 * axis + 2]
        padded[~axis] += sum(pair)
        left = side + sum(min(amount, 0) for amount in pair)
        _require(
            padded[~axis] >= 0 and (left >= 0 or mode in ("reflect", "replicate")),
            f"`pad` removes more than a side of {side} has, with {pair}",
        )
        most = {"reflect": side - 1, "circular": left}.get(mode, math.inf)
        _require(max(pair) <= most, f"mode {mode!r} adds at most {most} to a side of {side}")
    return tuple(padded)


@lru_cache(_KEPT)
def _pad(shape: Shape, dtype: Any, amounts: Shape, mode: str, value: str) -> Operation:
    rank = 5 if len(amounts) == 6 or len(shape) == 5 else 4
    padded = _padded_shape(shape, amounts, mode)
    numbers = _listed((*amounts, 0, 0, 0, 0)[: max(len(amounts), 4)])
    steps = f"pad --keep-type --pad={numbers} --mode {mode}"
    if mode == "constant":
        steps += f" --value={value}"
    return Operation(steps, Layout(shape, dtype, rank), Layout(padded, dtype, rank))


def pad(input: Any, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> Any:
    """Adds to the ends of axes, or with negative amounts cuts them. `pad` starts with the last
    axis, as in (left, right, top, bottom). Any type is kept exactly."""
    input, amounts = checked(input), _numbers(pad, operator.index, "pad")
    if value and mode != "constant":
        raise Error(f"mode {mode!r} takes no value")
    shape = tuple(input.shape)
    if len(amounts) > 6 or len(shape) > 5 or 0 in shape:
        return _pad_in_parts(input, amounts, mode, value)
    stored = "0" if value is None else _as_stored(value, input.dtype)
    return _pad(shape, input.dtype, amounts, mode, stored)(input)


def _pad_in_parts(input: Any, amounts: Shape, mode: str, value: float | None) -> Any:
    """The step takes at most five axes, none of them empty, and pads the last three."""
    shape = tuple(input.shape)
    padded = _padded_shape(shape, amounts, mode)
    if 0 in shape or 0 in padded:
        _require(mode == "constant" or 0 in padded, f"mode {mode!r} cannot extend an empty input")
        result = empty(input, padded)
        result[...] = pad(empty(input, (1,)), (0, 1), value=value)[1]
        return result
    inner, outer = amounts[:6], amounts[6:]
    if any(inner) or not any(outer):
        input = pad(input.reshape(-1, *shape[-3:]), inner, mode, value)
    if any(outer):  # with two of the inner axes as one, the next is among the last three
        input = pad(input.reshape(*shape[:-3], -1, padded[-1]), (0, 0, 0, 0, *outer), mode, value)
    return input.reshape(padded)


def _resampling(
    mode: str, rank: int, align_corners: bool | None, antialias: bool, dtype: Any, by_size: bool
) -> str:
    """The options of resize that choose the filter."""
    _require(mode in _RANKS, f"the mode must be one of {', '.join(_RANKS)}, not {mode!r}")
    _require(rank in _RANKS[mode], f"mode {mode!r} does not take an input of {rank} axes")
    _require(
        align_corners is None or len(_RANKS[mode]) == 1, f"mode {mode!r} takes no align_corners"
    )
    _require(
        not antialias or _RANKS[mode] == (4,),
        "antialias is for 'bilinear', 'bicubic' and 'lanczos'",
    )
    _require(antialias or mode != "lanczos", "mode 'lanczos' needs antialias=True")
    _require(not (antialias and align_corners), "antialias does not go with align_corners=True")
    if mode == "nearest-exact" and rank == 4 and by_size:
        return f"--mode {mode} --exact torchvision --keep-type"
    if mode.startswith("nearest"):
        return f"--mode {mode} --keep-type"
    if antialias and by_size and type_name(dtype) == "uint8":
        return f"--mode {mode} --exact torchvision --depth 8"
    how = "align-corners" if align_corners else "antialias" if antialias else "no-antialias"
    return f"--mode {'bilinear' if mode == 'linear' else mode} --{how}"


def _by_factors(
    sides: Shape, factors: tuple[float, ...], mode: str, options: str, always_scales: bool
) -> str:
    """The steps for a scale_factor. Where one such as 1.05 leaves a side as long as it was, resize
    leaves that axis alone. Some of PyTorch's modes still scale it, so for those it is extended
    until it does grow, and cut back afterwards."""
    size = [math.floor(side * factor) for side, factor in zip(sides, factors, strict=True)]
    # For small pictures on the CPU, PyTorch takes the ratios 1 and 2 from the sizes.
    small = mode == "nearest" and len(size) == 2 and sum(size) <= 128
    axes = max(len(size), 2)
    scales, extend, cut = [1.0] * axes, [0, 0] * axes, [0, 0] * axes
    for axis, (side, new, factor) in enumerate(reversed([*zip(sides, size, factors, strict=True)])):
        scales[axis] = new / side if small and new in (side, 2 * side) else factor
        if always_scales and new == side and scales[axis] > 1:
            more = extend[2 * axis + 1] = math.ceil(1 / (factor - 1))
            _require(more < 1 << 16, f"a factor of {factor} is too near 1; give `size` instead")
            cut[2 * axis + 1] = new - math.floor((side + more) * factor)
    steps = f"resize --scale {_listed(scales)} {options}"
    if any(extend):
        steps = f"pad --mode replicate --pad {_listed(extend)} then {steps}"
        steps += f" then pad --pad={_listed(cut)}"
    return steps


@lru_cache(_KEPT)
def _interpolate(
    shape: Shape,
    dtype: Any,
    size: Shape | None,
    factors: tuple[float, ...] | None,
    mode: str,
    align_corners: bool | None,
    recompute: bool | None,
    antialias: bool,
) -> Operation:
    rank, sides = len(shape), shape[2:]
    _require((size is None) != (factors is None), "give either `size` or `scale_factor`")
    _require(not (recompute and size), "recompute_scale_factor does not go with `size`")
    _require(
        len(size or factors or ()) == len(sides),
        f"an input of shape {shape} needs {len(sides)} sides or factors, not {size or factors}",
    )
    if factors is not None:
        _require(all(map(math.isfinite, factors)), f"the factors must be finite, not {factors}")
        size = tuple(math.floor(side * f) for side, f in zip(sides, factors, strict=True))
    assert size is not None
    exact = factors and all(a * f == b for a, f, b in zip(sides, factors, size, strict=True))
    by_size = bool(factors is None or recompute or exact)
    options = _resampling(mode, rank, align_corners, antialias, dtype, by_size)
    _require(min(*sides, *size) > 0, f"sides must be above 0, but {sides} would become {size}")
    if factors is None or by_size:
        steps = "resize --size " + "x".join(map(str, (*size[::-1], 1)[: max(len(size), 2)]))
        steps += f" {options}"
    else:
        always_scales = "nearest" in mode or (
            mode == "bicubic" and not (antialias or align_corners)
        )
        steps = _by_factors(sides, factors, mode, options, always_scales)
    ending = "" if "nearest" in mode or "--exact" in options else _blending(dtype, mode)
    source, result = Layout(shape, dtype, 4, 2), Layout(shape[:2] + size, dtype, 4, 2)
    return Operation(steps + ending, source, result)


def interpolate(
    input: Any,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Any:
    """Resizes the axes that follow N and C. `size` and `scale_factor` are in the axes' order, as in
    (height, width). The nearest modes keep any type exactly."""
    input = checked(input)
    shape = tuple(input.shape)
    axes = len(shape) - 2
    sides = None if size is None else _numbers(size, operator.index, "size", axes)
    factors = None if scale_factor is None else _numbers(scale_factor, float, "scale_factor", axes)
    return _interpolate(
        shape, input.dtype, sides, factors, mode, align_corners, recompute_scale_factor, antialias
    )(input)


@lru_cache(_KEPT)
def _grid_sample(
    shape: Shape, dtype: Any, grid: Shape, grid_dtype: Any, mode: str, padding: str, aligned: bool
) -> Operation:
    rank = len(shape)
    _require(
        rank in (4, 5) and len(grid) == rank and grid[0] == shape[0] and grid[-1] == rank - 2,
        f"an input of (N, C, H, W) needs a grid of (N, H, W, 2), and one of (N, C, D, H, W) a grid "
        f"of (N, D, H, W, 3), but their shapes are {shape} and {grid}",
    )
    _require("float" in type_name(grid_dtype), f"the grid must hold floats, not {grid_dtype}")
    _require(
        mode in ("bilinear", "nearest") or (mode, rank) == ("bicubic", 4),
        f"the mode must be 'bilinear', 'nearest', or for 4 axes 'bicubic', not {mode!r}",
    )
    _require(
        padding in ("zeros", "border", "reflection"),
        f"padding_mode must be 'zeros', 'border' or 'reflection', not {padding!r}",
    )
    steps = f"warp-grid --grid @grid --mode {mode} --padding {padding}"
    steps += " --align-corners" if aligned else ""
    steps += " --keep-type" if mode == "nearest" else _blending(dtype, mode)
    result = Layout(shape[:2] + grid[1:-1], dtype)
    return Operation(steps, Layout(shape, dtype), result, Layout(grid, grid_dtype))


def _reflected(grid: Any) -> Any:
    """Brings positions into the input, exactly. warp-grid would round before it reflects, and so
    settle a tie outside the input the other way than PyTorch."""
    if is_torch(grid) and not grid.is_cuda:
        grid = grid.float().numpy(force=True)  # on which small operations are quicker
    grid = grid - 4 * (grid / 4).round()
    return 2 * grid.clip(-1, 1) - grid


def grid_sample(
    input: Any,
    grid: Any,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Any:
    """Samples the input at the grid's positions, which are x first and run from -1 to 1. They are
    read as fp32, so a grid of that type suits an input of any. Mode nearest keeps any type."""
    input, grid = checked(input), checked(grid)
    if is_on_gpu(grid):
        _require(
            is_on_gpu(input), "the grid is on a GPU, but the input is not; put both in one place"
        )
        grid = as_side_input(grid)
    if (mode, padding_mode) == ("nearest", "reflection") and "float" in str(grid.dtype):
        grid = _reflected(grid)
    shapes_and_types = tuple(input.shape), input.dtype, tuple(grid.shape), grid.dtype
    return _grid_sample(*shapes_and_types, mode, padding_mode, bool(align_corners))(input, grid)
