"""The Chain class, and the functions that take sources."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import byref, c_char_p, c_int, c_int64, c_void_p
from typing import Any, NamedTuple

import numpy as np

from . import _library
from ._arrays import (
    as_out,
    empty_torch,
    from_result,
    is_on_gpu,
    is_torch,
    numpy_dtype,
    on_cpu,
    torch_dtype,
)
from ._contexts import gpu_of, interruptibly, lend, thread_count
from ._library import (
    Binding,
    ChainHandle,
    Context,
    Error,
    Geometry,
    Input,
    ResultHandle,
    Tensor,
    c_string,
    of_item,
)
from ._sources import as_input

Steps = str | Iterable[str | os.PathLike[str]]
Inputs = Mapping[str, object] | None
ErrorHandler = Callable[[int, Error], object] | None


class Description(NamedTuple):
    """What a chain makes of a source."""

    shape: tuple[int, ...]
    dtype: Any
    # 3x3, from the source as it is loaded to the result, with the pixels' corners at whole numbers.
    matrix: np.ndarray[Any, Any] | None
    grid: tuple[int, int] | None  # the rows and columns of patches that patchify cuts


class Chain:
    """Steps with their options, written as for the halfpix program but without inputs and output.

    `steps` is that text, or a list of its words. Files that it names are read now, and again when
    the chain is unpickled. @NAME stands for `inputs[NAME]` of each call. Any number of threads may
    use a chain at once.
    """

    def __init__(self, steps: Steps) -> None:
        self._handle = ChainHandle()
        self._steps: str | list[str]
        arguments: list[object]
        if isinstance(steps, str):
            self._steps = steps
            parse, arguments = _library.chain_parse, [c_string(steps)]
        elif isinstance(steps, Iterable):
            words = [c_string(word) for word in steps]
            self._steps = [os.fsdecode(word) for word in words]
            parse, arguments = (
                _library.chain_parse_words,
                [(c_char_p * len(words))(*words), len(words)],
            )
        else:
            raise Error(f"a chain is a string or a list of words, not {type(steps).__name__}")
        with lend() as context:
            context.report(parse(context, *arguments, byref(self._handle)))
        self._uses_profiles = "--to-srgb" in str(self._steps)  # a false match only costs time
        self._idle: deque[Context] = (
            deque()
        )  # these keep plans, which serve later sources of a size

    def __call__(self, source: object, *, out: Any = None, inputs: Inputs = None) -> Any:
        """Runs the chain on a file, an array or a Pillow image, on this thread.

        A PyTorch tensor gives a PyTorch tensor on the same device, and anything else a NumPy array.
        With `out`, which must have the result's shape and type, the samples go there and it is
        returned. Work for a result on a GPU is queued on PyTorch's current stream.
        """
        result = ResultHandle()
        place = result if out is None else as_out(out)
        given = as_input(source, self._uses_profiles)
        gpu = gpu_of((out, source, *_side_inputs(inputs).values()))
        with lend(gpu, idle=self._idle) as context:
            call = context, self._bind(context, inputs), byref(given)
            if gpu is not None and out is None:
                like = Tensor()
                context.check(_library.describe_geometry(*call, byref(like), byref(Geometry())))
                place = as_out(out := empty_torch(like, gpu))
            run = _library.run if out is None else _library.run_into
            context.report(run(*call, byref(place)))
        return from_result(result, is_torch(source)) if out is None else out

    def batch(
        self,
        sources: Iterable[object],
        *,
        out: Any = None,
        inputs: Inputs | Sequence[Inputs] = None,
        threads: int | None = None,
        on_error: ErrorHandler = None,
    ) -> Any:
        """Does what halfpix.batch does, with this chain for every source."""
        sources = _listed(sources, "sources")
        chains = [self] * len(sources)
        return batch(chains, sources, out=out, inputs=inputs, threads=threads, on_error=on_error)

    def describe(self, source: object, *, inputs: Inputs = None) -> Description:
        """The result's shape, type and geometry, from the source's header alone."""
        given, like, geometry = as_input(source, self._uses_profiles), Tensor(), Geometry()
        with lend(gpu_of((source, *_side_inputs(inputs).values())), idle=self._idle) as context:
            call = context, self._bind(context, inputs), byref(given)
            context.report(_library.describe_geometry(*call, byref(like), byref(geometry)))
            shape = tuple(like.shape[: like.ndim])
        matrix, (rows, columns) = np.array(geometry.matrix), geometry.grid
        dtype = torch_dtype(like) if is_torch(source) else numpy_dtype(like)
        return Description(
            shape, dtype, matrix if matrix.any() else None, (rows, columns) if rows else None
        )

    def encode(self, source: object, format: str, *, inputs: Inputs = None) -> bytes:
        """The file that the halfpix program would write in that format, such as "jpeg"."""
        given, file = as_input(on_cpu(source), with_profile=True), ResultHandle()
        inputs = {name: on_cpu(value) for name, value in _side_inputs(inputs).items()}
        with lend(idle=self._idle) as context:
            call = context, self._bind(context, inputs), byref(given)
            context.report(_library.encode(*call, c_string(format), byref(file)))
        return bytes(from_result(file, to_torch=False))

    def _bind(self, context: Context, inputs: Inputs) -> ChainHandle:
        if not inputs:
            return self._handle
        names = [c_string(name) for name in inputs]
        given = [as_input(as_side_input(value), self._uses_profiles) for value in inputs.values()]
        bindings = (Binding * len(given))(*map(Binding, names, given))
        bound = ChainHandle()
        bound.owner = self._handle, given
        call = context, self._handle, bindings, len(given), byref(bound)
        context.report(_library.chain_bind(*call))
        return bound

    def __reduce__(self) -> tuple[type["Chain"], tuple[str | list[str]]]:
        return type(self), (self._steps,)

    def __repr__(self) -> str:
        return f"halfpix.Chain({self._steps!r})"


def as_side_input(value: Any) -> Any:
    """The library would wait for the GPU to free its own conversion, which PyTorch need not."""
    return value.float().contiguous() if is_on_gpu(value) and value.is_floating_point() else value


def _side_inputs(inputs: Inputs) -> Mapping[str, Any]:
    if inputs is not None and not isinstance(inputs, Mapping):
        raise Error(f"`inputs` is a dict of tensors by name, not {type(inputs).__name__}")
    return inputs or {}


def _listed(items: Iterable[Any], name: str, count: int | None = None) -> list[Any]:
    single = isinstance(items, str | bytes | bytearray | Mapping) or hasattr(items, "read")
    if single or not isinstance(items, Iterable):
        raise Error(f"a batch takes a list of {name}, not {type(items).__name__}")
    listed = list(items)
    if count is not None and len(listed) != count:
        raise Error(f"there are {len(listed)} {name} for {count} sources; give one for each")
    return listed


def _parsed(index: int, steps: Chain | Steps) -> Chain:
    try:
        return steps if isinstance(steps, Chain) else Chain(steps)
    except Error as error:
        raise of_item(index, error) from None


def _prepare(
    context: Context, items: Iterable[tuple[Chain, Any, Inputs]], leaves_out: bool
) -> tuple[list[ChainHandle], list[Input], dict[int, Error]]:
    """Each item's chain and input as the library takes them, and the errors of those that fail."""
    handles, given, errors = [], [], {}
    # Items with the same chain and inputs share a handle, and so their plans.
    bound: dict[tuple[int, int], ChainHandle] = {}
    for index, (chain, source, inputs) in enumerate(items):
        key = id(chain), id(inputs)
        try:
            found = as_input(source, chain._uses_profiles)
            handle = bound[key] = bound.get(key) or chain._bind(context, inputs)
        except Error as error:
            errors[index] = of_item(index, error)
            tracked = (
                is_torch(x) and x.requires_grad for x in (source, *_side_inputs(inputs).values())
            )
            if not leaves_out or any(tracked):
                raise errors[index] from error.__cause__
            # These hold the item's place, and fail.
            handle, found = Chain("flip")._handle, as_input(b"", False)
        handles.append(handle)
        given.append(found)
    return handles, given, errors


def batch(
    chains: Iterable[Chain | Steps],
    sources: Iterable[object],
    *,
    out: Any = None,
    inputs: Inputs | Sequence[Inputs] = None,
    threads: int | None = None,
    on_error: ErrorHandler = None,
) -> Any:
    """Runs each chain, or text of one, on its source, and gives the items of one N,C,H,W array.

    That is a PyTorch tensor if any source is one, and on a GPU if any is. `out` is as for a single
    source. `inputs` is one dict for all, or a list of them. `threads` is by default one for each
    core. An item that fails raises Error, unless there is an `on_error`. That is then called with
    its index and the Error, and the item is left out.
    """
    sources = _listed(sources, "sources")
    count = len(sources)
    parsed = [_parsed(*item) for item in enumerate(_listed(chains, "chains", count))]
    if inputs is None or isinstance(inputs, Mapping):
        inputs = [inputs] * count
    each = _listed(inputs, "inputs", count)
    result = ResultHandle()
    place = result if out is None else as_out(out)

    gpu = gpu_of((out, *sources, *(value for one in each for value in _side_inputs(one).values())))
    outcomes = None if on_error is None else (c_int * count)()
    with lend(gpu, thread_count(threads)) as context:
        items = zip(parsed, sources, each, strict=True)
        handles, given, errors = _prepare(context, items, on_error is not None)

        # This holds all that the library uses, in case a second Ctrl-C leaves it running.
        def call(function: Callable[..., int], tensor: Tensor | ResultHandle) -> int:
            arrays = (c_void_p * count)(*handles), (Input * count)(*given)
            return function(context, *arrays, count, outcomes, byref(tensor))

        if gpu is not None and out is None:
            context.check(call(_library.each_describe, like := Tensor()), in_batch=True)
            place = as_out(out := empty_torch(like, gpu))
        if not (outcomes and all(outcomes)):  # describing may have found that all fail
            run = _library.each_run if out is None else _library.each_run_into
            context.report(interruptibly(context, lambda: call(run, place), count), in_batch=True)
        failed = [index for index, outcome in enumerate(outcomes or ()) if outcome]
        errors = {index: errors.get(index) or context.why_left_out(index) for index in failed}

    if on_error is not None:
        for index in failed:
            on_error(index, errors[index])
    if out is None:
        return from_result(result, any(map(is_torch, sources)))
    return out[: count - len(failed)] if failed else out


def size(source: object) -> tuple[int, int]:
    """The width and height of a source when it is upright, from its header alone."""
    given, width, height = as_input(source, with_profile=False), c_int64(), c_int64()
    with lend(gpu_of((source,))) as context:
        context.check(_library.size(context, byref(given), byref(width), byref(height)))
    return width.value, height.value
