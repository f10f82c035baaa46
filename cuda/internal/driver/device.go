//go:build gpu

//nolint:gocritic // It finds 0 == 0 in the pointer checks that cgo generates.
package driver

/*
#include <cuda.h>
#include <stdint.h>

// cu's wrapper wants the host's address as an integer, which Go's collector may not honour.
// For the same reason the copy ends before this returns.
static CUresult copy_rows(int up, void *host, CUdeviceptr device, size_t rows, size_t width, size_t pitch, CUstream stream) {
	CUDA_MEMCPY2D copy = {.WidthInBytes = width, .Height = rows};
	if (up) {
		copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = host, copy.srcPitch = width;
		copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.dstDevice = device, copy.dstPitch = pitch;
	} else {
		copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = device, copy.srcPitch = pitch;
		copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = host, copy.dstPitch = width;
	}
	const CUresult result = cuMemcpy2DAsync(&copy, stream);
	return result == CUDA_SUCCESS ? cuStreamSynchronize(stream) : result;
}

// cu's Launch stores pointers in uncleared memory from malloc. Go's collector follows what each
// store overwrites, and ends the process when that happens to look like freed memory of its own.
static CUresult launch(CUfunction f, unsigned blocks, unsigned threads, unsigned shared, CUstream stream, uint64_t *args, int count) {
	void *parameters[count];
	for (int i = 0; i < count; i++) parameters[i] = &args[i];
	return cuLaunchKernel(f, blocks, 1, 1, threads, 1, 1, shared, stream, parameters, 0);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"gorgonia.org/cu"
)

// streams is how many calls can be under way on a card at once.
const streams = 16

// device gives each call a stream of its own, and waits for that stream before the
// call returns. So no call has to be ordered after another on the card.
type device struct {
	card    cu.Device
	context C.CUcontext
	idle    chan C.CUstream

	mu      sync.Mutex
	modules []cu.Module
}

// OpenDevice opens the card with the given index in [Driver.Cards].
func OpenDevice(ordinal int) (Device, error) {
	found, err := Load()
	if err != nil {
		return nil, err
	}
	card, err := cu.GetDevice(ordinal)
	if err != nil {
		return nil, err
	}
	// A thread that waits for a stream then sleeps, and leaves its core to the compiler.
	// A driver that refuses the flag works as well without it.
	C.cuDevicePrimaryCtxSetFlags(C.CUdevice(card), C.CU_CTX_SCHED_BLOCKING_SYNC)
	var context C.CUcontext
	if err := status(C.cuDevicePrimaryCtxRetain(&context, C.CUdevice(card))); err != nil {
		return nil, err
	}

	count := streams
	if found.Cards[ordinal].Watchdog {
		count = 1 // Launches that share a card each take longer.
	}
	d := &device{card: card, context: context, idle: make(chan C.CUstream, count)}
	for range count {
		var stream C.CUstream
		if err := d.do("making a stream", func() error { return status(C.cuStreamCreate(&stream, C.CU_STREAM_NON_BLOCKING)) }); err != nil {
			return nil, errors.Join(err, d.Close())
		}
		d.idle <- stream
	}
	return d, nil
}

// do makes a call with the card's context current. A context belongs to an
// operating-system thread, and goroutines wander between those.
func (d *device) do(what string, call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := status(C.cuCtxSetCurrent(d.context))
	if err == nil {
		defer C.cuCtxSetCurrent(nil)
		err = call()
	}
	if errors.Is(err, cu.OutOfMemory) {
		err = ErrOutOfMemory
	}
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

// onStream is do for a call that puts work in a stream.
func (d *device) onStream(what string, call func(stream C.CUstream) error) error {
	stream := <-d.idle
	defer func() { d.idle <- stream }()
	return d.do(what, func() error {
		if err := call(stream); err != nil {
			return err
		}
		return (*cu.Stream)(unsafe.Pointer(&stream)).Synchronize()
	})
}

// Close ignores what the driver says of streams and modules, since after a kernel's
// fault it refuses every call but the last.
func (d *device) Close() error {
	return d.do("closing the GPU", func() error {
		for len(d.idle) > 0 {
			C.cuStreamDestroy(<-d.idle)
		}
		for _, module := range d.modules {
			_ = module.Unload()
		}
		return status(C.cuDevicePrimaryCtxRelease(C.CUdevice(d.card)))
	})
}

func (d *device) FreeMemory() (free int64, err error) {
	err = d.do("asking for the GPU's free memory", func() (err error) {
		free, _, err = cu.MemInfo()
		return err
	})
	return free, err
}

func (d *device) Alloc(words int) (Address, error) {
	var p cu.DevicePtr
	err := d.do(fmt.Sprintf("allocating %d bytes", 4*words), func() (err error) {
		p, err = cu.MemAlloc(4 * int64(words))
		return err
	})
	return Address(p), err
}

func (d *device) Free(a Address) error {
	return d.do("freeing GPU memory", func() error { return cu.MemFree(cu.DevicePtr(a)) })
}

func (d *device) Zero(at Address, words int) error {
	return d.onStream("clearing GPU memory", func(stream C.CUstream) error {
		return status(C.cuMemsetD32Async(C.CUdeviceptr(at), 0, C.size_t(words), stream))
	})
}

func (d *device) Upload(to Region, words []uint32) error {
	return d.copy("copying to the GPU", 1, words, to)
}

func (d *device) Download(words []uint32, from Region) error {
	return d.copy("copying from the GPU", 0, words, from)
}

func (d *device) copy(what string, up C.int, words []uint32, r Region) error {
	if len(words) != r.Rows*r.Width {
		panic(fmt.Sprintf("driver: %d words for a region of %d by %d", len(words), r.Rows, r.Width))
	}
	return d.onStream(what, func(stream C.CUstream) error {
		return status(C.copy_rows(up, unsafe.Pointer(&words[0]), C.CUdeviceptr(r.Start),
			C.size_t(r.Rows), C.size_t(4*r.Width), C.size_t(4*r.Pitch), stream))
	})
}

type kernel struct {
	device   *device
	name     string
	shared   int
	function C.CUfunction
}

func (d *device) LoadKernel(image []byte, name string, shared int) (Kernel, error) {
	k := &kernel{device: d, name: name, shared: shared}
	return k, d.do("loading kernel "+name, func() error {
		// cu has no call for a binary image, nor for a function's attributes. Its
		// Module, Function and Stream each hold the driver's handle and nothing else.
		data := C.CBytes(image)
		defer freeC(data)
		var module cu.Module
		if err := status(C.cuModuleLoadData((*C.CUmodule)(unsafe.Pointer(&module)), data)); err != nil {
			return err
		}
		d.mu.Lock()
		d.modules = append(d.modules, module)
		d.mu.Unlock()
		function, err := module.Function(name)
		if err != nil {
			return err
		}
		k.function = *(*C.CUfunction)(unsafe.Pointer(&function))
		return status(C.cuFuncSetAttribute(k.function, C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(shared)))
	})
}

func (k *kernel) Launch(blocks, threads int, args ...uint64) error {
	return k.device.onStream("running kernel "+k.name, func(stream C.CUstream) error {
		return status(C.launch(k.function, C.uint(blocks), C.uint(threads), C.uint(k.shared), stream,
			(*C.uint64_t)(&args[0]), C.int(len(args))))
	})
}
