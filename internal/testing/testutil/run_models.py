"""Runs ONNX models: a JSON list of calls on standard input, their outputs on standard output."""

import json
import sys

import numpy as np
import onnx
import onnxruntime

TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(int64)": np.int64}


def call(path: str, inputs: dict[str, list[str]]) -> dict[str, list[float]]:
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    numbers = {name: [float(text) for text in values] for name, values in inputs.items()}
    feeds = {i.name: np.array(numbers[i.name], TYPES[i.type]).reshape(-1, *i.shape[1:]) for i in session.get_inputs()}
    outputs = zip(session.get_outputs(), session.run(None, feeds), strict=True)
    return {o.name: np.ravel(values).tolist() for o, values in outputs}


json.dump([call(c["Path"], c["Inputs"]) for c in json.load(sys.stdin)], sys.stdout)
