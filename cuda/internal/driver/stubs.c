//go:build gpu

// Linked plainly against libcuda, a program cannot start without a driver, and
// with a driver but no card cu's init() exits. So this file defines every driver
// function itself, as a jump through a pointer that dlopen fills in later.

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

#include "symbols.h"

#if !defined(__x86_64__) || !defined(__linux__)
#error "the gpu build is for Linux on amd64"
#endif

// cuda.h renames many functions with macros (cuMemAlloc is cuMemAlloc_v2), so a
// name is expanded once before it becomes text.
#define TEXT(name) #name
#define HIDDEN __attribute__((visibility("hidden")))

static CUresult missing(void) { return CUDA_ERROR_NOT_SUPPORTED; }

// The stubs are hidden so that they never take the place of the driver's own
// functions in another library.
#define STUB(name)                                     \
  HIDDEN void *shoal_target_##name = (void *)missing;  \
  __asm__(".pushsection .text\n"                       \
          ".globl " TEXT(name) "\n"                    \
          ".hidden " TEXT(name) "\n"                   \
          ".type " TEXT(name) ", @function\n"          \
          TEXT(name) ": jmp *shoal_target_" #name "(%rip)\n" \
          ".popsection");
DRIVER_FUNCTIONS(STUB)

// cu calls this as the program starts. The real one waits until a GPU is wanted.
HIDDEN CUresult cuInit(unsigned flags) {
  (void)flags;
  return CUDA_SUCCESS;
}

// Opens and initialises the driver. Returns NULL, or why it could not be opened.
const char *shoal_open_driver(CUresult *initialised) {
  static char reason[512];
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  CUresult (*init)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
  if (!init) {
    snprintf(reason, sizeof reason, "%s", dlerror());
    return reason;
  }
  void *found;
#define BIND(name) \
  if ((found = dlsym(driver, TEXT(name)))) shoal_target_##name = found;
  DRIVER_FUNCTIONS(BIND)
  *initialised = init(0);
  return NULL;
}
