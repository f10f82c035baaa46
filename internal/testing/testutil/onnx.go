package testutil

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os/exec"
	"strconv"
	"testing"
)

//go:embed run_models.py
var runModels string

// Tensors are flat, and go by their names.
type Tensors map[string][]float64

// MarshalJSON writes the numbers as texts, since JSON has no NaN and no infinity.
func (t Tensors) MarshalJSON() ([]byte, error) {
	texts := map[string][]string{}
	for name, values := range t {
		for _, x := range values {
			texts[name] = append(texts[name], strconv.FormatFloat(x, 'g', -1, 64))
		}
	}
	return json.Marshal(texts)
}

// A Call is an ONNX file and its inputs.
type Call struct {
	Path   string
	Inputs Tensors
}

// ONNXRuntime checks each model against the standard, and runs it. One process makes all the calls.
func ONNXRuntime(t testing.TB, calls ...Call) []Tensors {
	t.Helper()
	request, err := json.Marshal(calls)
	Must(t, err)
	var complaint bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Python(t, "onnx", "onnxruntime"), "-c", runModels)
	cmd.Stdin = bytes.NewReader(request)
	cmd.Stderr = &complaint
	reply, err := cmd.Output()
	if err != nil {
		t.Fatalf("onnxruntime: %v\n%s", err, &complaint)
	}
	var outputs []Tensors
	Must(t, json.Unmarshal(reply, &outputs))
	return outputs
}
