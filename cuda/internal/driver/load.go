//go:build gpu

//nolint:gocritic // It finds 0 == 0 in the pointer checks that cgo generates.
package driver

/*
#cgo LDFLAGS: -ldl
#include <cuda.h>
const char *shoal_open_driver(CUresult *initialised);
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"gorgonia.org/cu"
)

// Built reports whether this binary has GPU support.
const Built = true

const queuesVariable = "CUDA_DEVICE_MAX_CONNECTIONS"

// Load opens the driver and lists its cards. With [ErrNoCard] the version is
// still filled in. Only the first call does any work.
func Load() (Driver, error) { return load() }

var load = sync.OnceValues(func() (Driver, error) {
	// Streams beyond the driver's 8 queues would wait for each other.
	if _, set := os.LookupEnv(queuesVariable); !set {
		_ = os.Setenv(queuesVariable, fmt.Sprint(streams)) // which fails only for a malformed name
	}
	var initialised C.CUresult
	if reason := C.shoal_open_driver(&initialised); reason != nil {
		return Driver{}, fmt.Errorf("%w (%s)", ErrNoDriver, C.GoString(reason))
	}
	if initialised == C.CUDA_ERROR_STUB_LIBRARY {
		return Driver{}, fmt.Errorf("%w (the libcuda.so.1 on the library path is the toolkit's stub)", ErrNoDriver)
	}
	version := max(cu.Version(), 0)
	d := Driver{Version: Version{version / 1000, version % 1000 / 10}}
	if initialised != C.CUDA_SUCCESS {
		return d, fmt.Errorf("%w (%w)", ErrNoCard, status(initialised))
	}
	count, err := cu.NumDevices()
	if err != nil {
		return d, fmt.Errorf("%w (%w)", ErrNoCard, err)
	}
	if count == 0 {
		return d, ErrNoCard
	}
	for i := range count {
		card, err := describe(i)
		if err != nil {
			return d, fmt.Errorf("querying GPU %d: %w", i, err)
		}
		d.Cards = append(d.Cards, card)
	}
	return d, nil
})

func describe(ordinal int) (Card, error) {
	dev, err := cu.GetDevice(ordinal)
	if err != nil {
		return Card{}, err
	}
	name, nameErr := dev.Name()
	memory, memoryErr := dev.TotalMem()
	err = errors.Join(nameErr, memoryErr)
	attribute := func(a cu.DeviceAttribute) int {
		value, attributeErr := dev.Attribute(a)
		err = errors.Join(err, attributeErr)
		return value
	}
	card := Card{
		Name:            name,
		Arch:            10*attribute(cu.ComputeCapabilityMajor) + attribute(cu.ComputeCapabilityMinor),
		Memory:          memory,
		Multiprocessors: attribute(cu.MultiprocessorCount),
		SharedPerBlock:  attribute(C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
		Watchdog:        attribute(cu.KernelExecTimeout) != 0,
	}
	return card, err
}

// status is the error of a driver call that cu does not wrap.
func status(code C.CUresult) error {
	switch code {
	case C.CUDA_SUCCESS:
		return nil
	case C.CUDA_ERROR_OUT_OF_MEMORY:
		return ErrOutOfMemory
	case C.CUDA_ERROR_DEVICE_UNAVAILABLE, C.CUDA_ERROR_CONTEXT_ALREADY_IN_USE:
		return ErrBusy
	}
	var name *C.char
	if C.cuGetErrorName(code, &name) != C.CUDA_SUCCESS {
		return fmt.Errorf("CUDA error %d", code)
	}
	return errors.New(C.GoString(name))
}
