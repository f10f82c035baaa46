//go:build gpu

//nolint:gocritic // It finds 0 == 0 in the pointer checks that cgo generates.
package driver

/*
#include <dlfcn.h>
#include <stdlib.h>

// Go cannot call through a C function pointer, so each signature that NVRTC's
// functions have gets a caller. A program is an opaque pointer.
static int call_p(void *f, void *a) { return ((int (*)(void *))f)(a); }
static int call_pp(void *f, void *a, void *b) { return ((int (*)(void *, void *))f)(a, b); }
static int call_create(void *f, void **program, char *source) {
	return ((int (*)(void **, const char *, const char *, int, char **, char **))f)(program, source, "kernel.cu", 0, 0, 0);
}
static int call_compile(void *f, void *program, int count, char **options) {
	return ((int (*)(void *, int, char **))f)(program, count, options);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// nvrtc maps the names of the library's functions, less their prefix, to their
// addresses. The package cu/nvrtc would tie the binary to one major version,
// and cannot return a cubin.
type nvrtc map[string]unsafe.Pointer

var nvrtcFunctions = []string{
	"Version", "GetNumSupportedArchs", "GetSupportedArchs", "CreateProgram", "CompileProgram", "DestroyProgram",
	"GetProgramLogSize", "GetProgramLog", "GetCUBINSize", "GetCUBIN", "GetPTXSize", "GetPTX",
}

// OpenCompiler opens the NVRTC library with the given path or file name.
func OpenCompiler(path string) (*Compiler, error) {
	library, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	n := nvrtc{}
	for _, name := range nvrtcFunctions {
		symbol := C.CString("nvrtc" + name)
		n[name] = C.dlsym(library, symbol)
		freeC(unsafe.Pointer(symbol))
		if n[name] == nil {
			return nil, fmt.Errorf("%s lacks nvrtc%s", path, name)
		}
	}

	var major, minor, count C.int
	C.call_pp(n["Version"], unsafe.Pointer(&major), unsafe.Pointer(&minor))
	C.call_p(n["GetNumSupportedArchs"], unsafe.Pointer(&count))
	if count == 0 {
		return nil, fmt.Errorf("%s compiles for no GPU", path)
	}
	archs := make([]C.int, count)
	C.call_p(n["GetSupportedArchs"], unsafe.Pointer(&archs[0]))
	c := &Compiler{Path: path, Version: Version{int(major), int(minor)}, compile: n.compile}
	for _, arch := range archs {
		c.Archs = append(c.Archs, int(arch))
	}
	slices.Sort(c.Archs)

	// NVRTC opens its companion by bare name, which fails in a folder that is not
	// on the loader's path unless it is open already. If it is not beside NVRTC,
	// the first compilation says so.
	_, _ = openLibrary(filepath.Join(filepath.Dir(path), "libnvrtc-builtins.so."+c.Version.String()))
	return c, nil
}

func openLibrary(path string) (unsafe.Pointer, error) {
	runtime.LockOSThread() // dlerror belongs to the thread.
	defer runtime.UnlockOSThread()
	name := C.CString(path)
	defer freeC(unsafe.Pointer(name))
	library := C.dlopen(name, C.RTLD_NOW|C.RTLD_LOCAL)
	if library == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	return library, nil
}

func (n nvrtc) compile(source string, options []string, ptx bool) ([]byte, string, error) {
	text := C.CString(source)
	defer freeC(unsafe.Pointer(text))
	var program unsafe.Pointer
	if code := C.call_create(n["CreateProgram"], &program, text); code != 0 {
		return nil, "", fmt.Errorf("NVRTC could not start (error %d)", code)
	}
	defer func() { C.call_p(n["DestroyProgram"], unsafe.Pointer(&program)) }()

	argv := make([]*C.char, len(options))
	for i, option := range options {
		argv[i] = C.CString(option)
		defer freeC(unsafe.Pointer(argv[i]))
	}
	code := C.call_compile(n["CompileProgram"], program, C.int(len(argv)), &argv[0])
	log := strings.TrimRight(string(n.fetch(program, "ProgramLog")), "\x00\n")
	if code != 0 {
		return nil, log, fmt.Errorf("NVRTC failed (error %d): %s", code, log)
	}
	output := "CUBIN"
	if ptx {
		output = "PTX"
	}
	image := n.fetch(program, output)
	if image == nil {
		return nil, log, fmt.Errorf("NVRTC made no %s", output)
	}
	return image, log, nil
}

// fetch returns one of a program's outputs, or nil if it has none.
func (n nvrtc) fetch(program unsafe.Pointer, output string) []byte {
	var size C.size_t
	if C.call_pp(n["Get"+output+"Size"], program, unsafe.Pointer(&size)) != 0 || size == 0 {
		return nil
	}
	data := make([]byte, size)
	if C.call_pp(n["Get"+output], program, unsafe.Pointer(&data[0])) != 0 {
		return nil
	}
	return data
}

func freeC(p unsafe.Pointer) { C.free(p) }
