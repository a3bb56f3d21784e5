"""Writes the shipped weights as ONNX graphs: `python -m smokekit.meter.training.export`."""

import onnx
import torch

from smokekit.meter.engine import GRAPHS, WEIGHTS
from smokekit.meter.network import on_bytes


def export() -> None:
    """Write a graph for each network. It takes one picture of any size that 16 divides."""
    for name, network in on_bytes(WEIGHTS).items():
        inputs = tuple(
            torch.zeros(1, 144, 256, 3, dtype=torch.uint8) for _ in range(1 + (name == "pair"))
        )
        rows, columns = (
            16 * torch.export.Dim(side, min=2, max=512) for side in ("rows", "columns")
        )
        shapes = [{1: rows, 2: columns}] * len(inputs)
        program = torch.onnx.export(network, inputs, dynamic_shapes=shapes, verbose=False)
        assert program
        model = program.model_proto
        graph = model.graph
        # These name the files of the computer that exported it.
        for part in (
            graph,
            *graph.node,
            *graph.input,
            *graph.output,
            *graph.value_info,
            *graph.initializer,
        ):
            del part.metadata_props[:]
        onnx.save(model, GRAPHS[name])


if __name__ == "__main__":
    export()
