// Package onnx translates a lowered block into an ONNX model.
//
// A block is written for one seed and, here, for one example. The model adds both axes,
// as an executor adds the seeds: every [Value] has the shape [seeds, examples, elements],
// where either of the first two is 1 unless the value depends on it. So the package
// knows operations and nothing of networks, and whatever lowers can be exported.
package onnx
