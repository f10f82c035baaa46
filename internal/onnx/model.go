package onnx

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	pb "github.com/advancedclimatesystems/gonnx/onnx"
	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"
)

// The versions of ONNX 1.12, which onnxruntime has read since 2022.
const (
	irVersion = 8
	opset     = 17
)

// A Type is the type of a tensor's elements.
type Type = pb.TensorProto_DataType

// The types that models use.
const (
	Float32 = pb.TensorProto_FLOAT
	Float64 = pb.TensorProto_DOUBLE
	Int32   = pb.TensorProto_INT32
	Int64   = pb.TensorProto_INT64
	Bool    = pb.TensorProto_BOOL
)

var numpyNames = map[Type]string{Float32: "float32", Float64: "float64", Int32: "int32", Int64: "int64"}

// A Model is an ONNX graph in the making. Its tensors go by their names.
type Model struct {
	Metadata map[string]string

	graph     pb.GraphProto
	constants map[string]string // by content
}

// New returns a model with no inputs.
func New(name string) *Model {
	return &Model{Metadata: map[string]string{}, graph: pb.GraphProto{Name: name}, constants: map[string]string{}}
}

// describe declares a tensor whose first axis counts the examples.
func describe(name, doc string, t Type, shape []int) *pb.ValueInfoProto {
	axes := []*pb.TensorShapeProto_Dimension{{Value: &pb.TensorShapeProto_Dimension_DimParam{DimParam: "batch"}}}
	for _, n := range shape {
		axes = append(axes, &pb.TensorShapeProto_Dimension{Value: &pb.TensorShapeProto_Dimension_DimValue{DimValue: int64(n)}})
	}
	tensor := &pb.TypeProto_Tensor{ElemType: int32(t), Shape: &pb.TensorShapeProto{Dim: axes}}
	return &pb.ValueInfoProto{Name: name, DocString: doc, Type: &pb.TypeProto{Value: &pb.TypeProto_TensorType{TensorType: tensor}}}
}

// Input declares an input, given the shape of one example, and returns its name.
func (m *Model) Input(name, doc string, t Type, shape ...int) string {
	m.graph.Input = append(m.graph.Input, describe(name, doc, t, shape))
	return name
}

// Output declares an output, given the shape of one example, to which x is cast and reshaped.
func (m *Model) Output(name, doc, x string, t Type, shape ...int) {
	m.Reshape(m.Cast(x, t), append([]int{-1}, shape...)...)
	m.last().Output[0] = name
	m.graph.Output = append(m.graph.Output, describe(name, doc, t, shape))
}

func (m *Model) last() *pb.NodeProto { return m.graph.Node[len(m.graph.Node)-1] }

// Op adds an operation, and returns its result.
func (m *Model) Op(op string, inputs ...string) string {
	name := fmt.Sprint(op, "_", len(m.graph.Node))
	m.graph.Node = append(m.graph.Node, &pb.NodeProto{OpType: op, Input: inputs, Output: []string{name}})
	return name
}

// OpWith adds an operation that has one attribute, an integer.
func (m *Model) OpWith(op, attribute string, value int, inputs ...string) string {
	name := m.Op(op, inputs...)
	m.last().Attribute = []*pb.AttributeProto{{Name: attribute, Type: pb.AttributeProto_INT, I: int64(value)}}
	return name
}

// opWithList adds an operation that has one attribute, a list.
func (m *Model) opWithList(op, x, attribute string, values ...int) string {
	name := m.Op(op, x)
	m.last().Attribute = []*pb.AttributeProto{{Name: attribute, Type: pb.AttributeProto_INTS, Ints: widen(values)}}
	return name
}

// Cast converts a tensor's elements.
func (m *Model) Cast(x string, t Type) string { return m.OpWith("Cast", "to", int(t), x) }

// Reshape gives a tensor a shape, in which one axis may be −1.
func (m *Model) Reshape(x string, shape ...int) string { return m.Op("Reshape", x, m.Ints(shape...)) }

// Ints is a constant list, such as a shape.
func (m *Model) Ints(values ...int) string { return m.constant(Int64, widen(values), len(values)) }

// Doubles is a constant list of float64.
func (m *Model) Doubles(values ...float64) string { return m.constant(Float64, values, len(values)) }

// Floats is a constant list of float32.
func (m *Model) Floats(values ...float32) string { return m.constant(Float32, values, len(values)) }

// Float is a constant scalar.
func (m *Model) Float(v float32) string { return m.constant(Float32, v) }

func (m *Model) integer(v int) string { return m.constant(Int32, int32(v)) }

func (m *Model) constant(t Type, data any, shape ...int) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, data) // numbers always have a size
	key := fmt.Sprint(t, shape) + string(raw)
	if m.constants[key] == "" {
		m.constants[key] = m.initializer(fmt.Sprint("constant_", len(m.constants)), t, raw, shape)
	}
	return m.constants[key]
}

func (m *Model) initializer(name string, t Type, raw []byte, shape []int) string {
	m.graph.Initializer = append(m.graph.Initializer, &pb.TensorProto{Name: name, DataType: int32(t), Dims: widen(shape), RawData: raw})
	return name
}

func widen(values []int) []int64 {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return wide
}

// Signature lists the inputs and the outputs, one to a line, in columns that tabs divide.
func (m *Model) Signature() string {
	var text strings.Builder
	for i, v := range slices.Concat(m.graph.Input, m.graph.Output) {
		side := "input"
		tensor := v.Type.GetTensorType()
		shape := "batch"
		if i >= len(m.graph.Input) {
			side = "output"
		}
		for _, axis := range tensor.Shape.Dim[1:] {
			shape += fmt.Sprint(", ", axis.GetDimValue())
		}
		fmt.Fprintf(&text, "%s\t%s\t%s [%s]\t%s\n", side, v.Name, numpyNames[Type(tensor.ElemType)], shape, v.DocString)
	}
	return text.String()
}

// Marshal returns the model's file. The same model always gives the same bytes.
func (m *Model) Marshal(version string) ([]byte, error) {
	model := &pb.ModelProto{
		IrVersion: irVersion, OpsetImport: []*pb.OperatorSetIdProto{{Version: opset}},
		ProducerName: "shoal", ProducerVersion: version, Graph: &m.graph,
	}
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		model.MetadataProps = append(model.MetadataProps, &pb.StringStringEntryProto{Key: key, Value: m.Metadata[key]})
	}
	if size := proto.Size(model); size > math.MaxInt32 {
		return nil, fmt.Errorf("the model takes %s, and an ONNX file holds 2 GiB at most; export one seed", humanize.IBytes(uint64(size)))
	}
	return proto.Marshal(model)
}
