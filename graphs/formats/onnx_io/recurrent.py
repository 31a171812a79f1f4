"""ONNX's RNN, unrolled along its sequence, if its activation is Relu."""

from operator import add

import numpy as np

from graphs.errors import InputError
from graphs.formats.onnx_io.call import Call, Operator
from graphs.formats.tracing.affine import Tensor, exact


def _rnn(call: Call) -> list[Tensor]:
    """All hidden states (step, direction, batch, unit), and the last of each direction."""
    if set(call.get("activations", ["Tanh"])) != {"Relu"}:
        raise InputError("only the activation Relu is supported")
    if call.get("layout") or (call.has(4) and (call.rounded(4) != len(call[0])).any()):
        raise InputError("it must have layout 0, and sequences of full length")
    if call.get("hidden_size", call[2].shape[-1]) != call[2].shape[-1]:
        raise InputError("hidden_size does not fit the weights")
    direction = call.choice("direction", "forward", "reverse", "bidirectional")
    steps = {"forward": [1], "reverse": [-1], "bidirectional": [1, -1]}[direction]
    runs = [_states(call, number, call[0][::step]) for number, step in enumerate(steps)]
    in_time_order = [run[::step] for run, step in zip(runs, steps, strict=True)]
    return [np.stack(in_time_order, 1), np.stack([run[-1] for run in runs])]


def _states(call: Call, direction: int, sequence: Tensor) -> Tensor:
    tracer, feedback = call.tracer, call[2][direction].T
    driven = tracer.matmul(sequence, call[1][direction].T)
    for bias in np.split(call[3][direction], 2) if call.has(3) else ():
        driven = tracer.apply(add, driven, bias)
    states = [exact(call[5][direction] if call.has(5) else np.zeros(driven.shape[1:]))]
    for step in driven:
        states.append(tracer.relu(tracer.apply(add, step, tracer.matmul(states[-1], feedback))))
    return np.stack(states[1:])


RECURRENT_OPERATORS: dict[str, Operator] = {"RNN": _rnn}
