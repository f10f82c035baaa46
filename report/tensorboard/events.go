package tensorboard

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shoal-rl/shoal/study/results"
)

// The fields of TensorFlow's messages Event, SessionLog, Summary and Summary.Value.
const (
	eventWallTime, eventStep, eventFileVersion, eventSummary, eventSessionLog = 1, 2, 3, 5, 7

	sessionStatus, statusStart = 1, 1
	summaryValue               = 1
	valueTag, valueScalar      = 1, 2
)

// fileHeader is the first record of an event file.
func fileHeader(now time.Time) []byte {
	return record(now, 0, eventFileVersion, []byte("brain.Event:2"))
}

// curveRecords has an event for each step of a curve. Before them stands the start
// of a session at step 0, at which TensorBoard drops what it has read of the run.
func curveRecords(now time.Time, curve results.Bands) []byte {
	start := protowire.AppendVarint(protowire.AppendTag(nil, sessionStatus, protowire.VarintType), statusStart)
	records := record(now, 0, eventSessionLog, start)
	for stop, step := range curve.Steps {
		summary := appendScalar(nil, "seeds", float64(curve.Seeds[stop]))
		for _, band := range curve.Metrics {
			name, q := band.Metric.Name, band.ByStep[stop]
			summary = appendScalar(summary, name+"/median", q.Median)
			summary = appendScalar(summary, name+"/q10", q.Q10)
			summary = appendScalar(summary, name+"/q25", q.Q25)
			summary = appendScalar(summary, name+"/q75", q.Q75)
			summary = appendScalar(summary, name+"/q90", q.Q90)
		}
		records = append(records, record(now, step, eventSummary, summary)...)
	}
	return records
}

// appendScalar adds a value to a summary, unless the value is missing.
func appendScalar(summary []byte, tag string, x float64) []byte {
	if math.IsNaN(x) {
		return summary
	}
	value := appendBytes(nil, valueTag, []byte(tag))
	value = protowire.AppendTag(value, valueScalar, protowire.Fixed32Type)
	value = protowire.AppendFixed32(value, math.Float32bits(float32(x)))
	return appendBytes(summary, summaryValue, value)
}

func appendBytes(message []byte, field protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), content)
}

// record returns an event with one field of content as a TFRecord: its length and itself, each with a checksum.
func record(now time.Time, step int, field protowire.Number, content []byte) []byte {
	event := protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type)
	event = protowire.AppendFixed64(event, math.Float64bits(float64(now.UnixMilli())/1000))
	event = protowire.AppendTag(event, eventStep, protowire.VarintType)
	event = protowire.AppendVarint(event, uint64(step))
	event = appendBytes(event, field, content)
	return append(withChecksum(binary.LittleEndian.AppendUint64(nil, uint64(len(event)))), withChecksum(event)...)
}

// withChecksum appends TFRecord's masked CRC-32C.
func withChecksum(data []byte) []byte {
	sum := crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
	return binary.LittleEndian.AppendUint32(data, (sum>>15|sum<<17)+0xa282ead8)
}
