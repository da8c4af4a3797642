"""Calls ONNX operators as functions, through ONNX Runtime."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
from onnx import defs, helper, numpy_helper

from benchmark.arrays import Array

OPSET = 20


def _tensor(value: object) -> Array:
    array = np.asarray(value)
    return array.astype(np.float32) if array.dtype == np.float64 else array


def operator(name: str) -> Callable[..., Array]:
    """Its arguments are the operator's inputs, in order or by name, and its attributes."""
    slots = [slot.name for slot in defs.get_schema(name, OPSET).inputs]

    def call(*values: object, **named: Any) -> Array:  # noqa: ANN401
        given = dict(zip(slots, values, strict=False))
        given |= {slot: named.pop(slot) for slot in slots if slot in named}
        node = helper.make_node(name, [s if s in given else "" for s in slots], ["y"], **named)
        constants = [numpy_helper.from_array(_tensor(value), s) for s, value in given.items()]
        graph = helper.make_graph(
            [node], name, [], [helper.make_empty_tensor_value_info("y")], constants
        )
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
        result: Array = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})[0]
        return result

    return call
