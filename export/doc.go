// Package export writes a trained policy as an ONNX model that needs nothing of shoal.
//
// The policy's own graph is lowered and translated, so its scaling, its bands and its
// network come along whatever they are. This package adds what lies on either side:
// from the model's inputs to what the policy sees, and from the seeds' actions to
// their vote or mean, with a guard against inputs that are not finite. An adapter suits those
// to the environment, and only market.go and prices.go know of trading.
// docs/export.md describes the inputs and outputs.
package export
