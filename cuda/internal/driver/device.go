//go:build gpu

//nolint:gocritic // It finds 0 == 0 in the pointer checks that cgo generates.
package driver

/*
#include <cuda.h>

// cu's wrapper wants the host's address as an integer, which Go's collector may not honour.
static CUresult copy_rows(int up, void *host, CUdeviceptr device, size_t rows, size_t width, size_t pitch) {
	CUDA_MEMCPY2D copy = {.WidthInBytes = width, .Height = rows};
	if (up) {
		copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = host, copy.srcPitch = width;
		copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.dstDevice = device, copy.dstPitch = pitch;
	} else {
		copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = device, copy.srcPitch = pitch;
		copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = host, copy.dstPitch = width;
	}
	return cuMemcpy2D(&copy);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"
)

// device makes every call for one card from one operating-system thread, since
// a CUDA context is current on a thread and goroutines wander between them.
type device struct {
	card  cu.Device
	calls chan func()
}

// OpenDevice opens the card with the given index in [Driver.Cards].
func OpenDevice(ordinal int) (Device, error) {
	if _, err := Load(); err != nil {
		return nil, err
	}
	card, err := cu.GetDevice(ordinal)
	if err != nil {
		return nil, fmt.Errorf("opening GPU %d: %w", ordinal, err)
	}
	d := &device{card: card, calls: make(chan func())}
	go func() {
		// Never unlocked: the thread ends with the goroutine, and its context with it.
		runtime.LockOSThread()
		for call := range d.calls {
			call()
		}
	}()
	err = d.do(fmt.Sprintf("opening GPU %d", ordinal), func() error {
		context, err := card.RetainPrimaryCtx()
		if err != nil {
			return err
		}
		return cu.SetCurrentContext(context)
	})
	if err != nil {
		close(d.calls)
		return nil, err
	}
	return d, nil
}

func (d *device) do(what string, call func() error) error {
	done := make(chan error, 1)
	d.calls <- func() { done <- call() }
	err := <-done
	if errors.Is(err, cu.OutOfMemory) {
		err = ErrOutOfMemory
	}
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}

func (d *device) Close() error {
	defer close(d.calls)
	return d.do("closing the GPU", func() error {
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
	return d.do("clearing GPU memory", func() error { return cu.MemsetD32(cu.DevicePtr(at), 0, int64(words)) })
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
	return d.do(what, func() error {
		return status(C.copy_rows(up, unsafe.Pointer(&words[0]), C.CUdeviceptr(r.Start),
			C.size_t(r.Rows), C.size_t(4*r.Width), C.size_t(4*r.Pitch)))
	})
}

type kernel struct {
	device   *device
	name     string
	shared   int
	module   cu.Module
	function cu.Function
}

func (d *device) LoadKernel(image []byte, name string, shared int) (Kernel, error) {
	k := &kernel{device: d, name: name, shared: shared}
	err := d.do("loading kernel "+name, func() (err error) {
		// cu has no call for a binary image, nor for a function's attributes. Its
		// Module and Function each hold the driver's handle and nothing else.
		data := C.CBytes(image)
		defer freeC(data)
		if err := status(C.cuModuleLoadData((*C.CUmodule)(unsafe.Pointer(&k.module)), data)); err != nil {
			return err
		}
		if k.function, err = k.module.Function(name); err == nil {
			handle := *(*C.CUfunction)(unsafe.Pointer(&k.function))
			err = status(C.cuFuncSetAttribute(handle, C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(shared)))
		}
		if err != nil {
			return errors.Join(err, k.module.Unload())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}

func (k *kernel) Launch(blocks, threads int, args ...uint64) error {
	params := make([]unsafe.Pointer, len(args))
	for i := range args {
		params[i] = unsafe.Pointer(&args[i])
	}
	return k.device.do("running kernel "+k.name, func() error {
		if err := k.function.Launch(blocks, 1, 1, threads, 1, 1, k.shared, cu.NoStream, params); err != nil {
			return err
		}
		return cu.Synchronize()
	})
}

func (k *kernel) Unload() error {
	return k.device.do("unloading kernel "+k.name, k.module.Unload)
}
