// A stand-in for the functions of libcuda that shoal calls. STANDIN_CARDS lists
// the cards, each as arch:shared KB:memory MB:quirk.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "events.h"
#include "fibers.h"

enum { MAX_CARDS = 8, DEFAULT_SHARED = 48 << 10 };

typedef struct Allocation {
  char *memory;
  size_t bytes;
  struct Allocation *next;
} Allocation;

enum Quirk { NONE, DISPLAY, EXCLUSIVE, FULL, FAULTY };

// A card is its own primary context. Each call that needs one holds its lock.
struct CUctx_st {
  pthread_mutex_t lock;
  int arch, shared, quirk, retained;
  int launches;  // that have not ended
  size_t memory, used;
  Allocation *allocations;
  Scheduler *scheduler;
  CUresult fault;  // As on a GPU, a kernel's fault fails every later call.
};

// A stream holds one piece of work, which waits there for cuStreamSynchronize.
struct CUstream_st {
  CUresult (*work)(CUstream);
  union {
    struct { CUdeviceptr address; unsigned word; size_t count; } fill;
    CUDA_MEMCPY2D copy;
    struct { CUmodule module; unsigned blocks, threads, shared; uint64_t parameters[MAX_PARAMETERS]; } launch;
  };
};

struct CUmod_st {
  CUcontext card;
  void *library;
  Entry entry;
  int shared;
};

static struct CUctx_st cards[MAX_CARDS];
static int card_count;
static __thread CUcontext current;

#define REQUIRE(condition, error) \
  if (!(condition)) return CUDA_ERROR_##error
#define REQUIRE_CONTEXT()                                                      \
  REQUIRE(current, INVALID_CONTEXT);                                           \
  __attribute__((cleanup(unlock))) const CUcontext locked = lock(current);     \
  REQUIRE(current->retained, INVALID_CONTEXT);                                 \
  if (current->fault) return current->fault
#define REQUIRE_IDLE(stream) REQUIRE(current, INVALID_CONTEXT); REQUIRE(stream && !stream->work, NOT_SUPPORTED)

static CUcontext lock(CUcontext card) { return pthread_mutex_lock(&card->lock), card; }
static void unlock(const CUcontext *card) { pthread_mutex_unlock(&(*card)->lock); }

CUresult cuInit(unsigned flags) {
  const char *list = getenv("STANDIN_CARDS");
  int arch, shared, memory, quirk, length;
  for (card_count = 0; list && card_count < MAX_CARDS; list += length) {
    if (sscanf(list, "%d:%d:%d:%d%n", &arch, &shared, &memory, &quirk, &length) != 4) break;
    cards[card_count++] = (struct CUctx_st){
        .lock = PTHREAD_MUTEX_INITIALIZER, .arch = arch, .shared = shared << 10, .quirk = quirk,
        .memory = (size_t)memory << 20, .used = quirk == FULL ? (size_t)(memory - 16) << 20 : 0, .scheduler = new_scheduler()};
  }
  return card_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  REQUIRE(error == CUDA_ERROR_NO_DEVICE, INVALID_VALUE);
  return *name = "CUDA_ERROR_NO_DEVICE", CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) { return *version = 13000, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = card_count, CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice d) { return *bytes = cards[d].memory, CUDA_SUCCESS; }

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  REQUIRE(ordinal >= 0 && ordinal < card_count, INVALID_DEVICE);
  return *device = ordinal, CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice d) {
  snprintf(name, size, "stand-in sm_%d", cards[d].arch);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice d) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = cards[d].arch / 10, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = cards[d].arch % 10, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 1, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return *value = cards[d].shared, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: return *value = cards[d].quirk == DISPLAY, CUDA_SUCCESS;
    default: return CUDA_ERROR_NOT_SUPPORTED;
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice d) {
  REQUIRE(cards[d].quirk != EXCLUSIVE, DEVICE_UNAVAILABLE);
  __attribute__((cleanup(unlock))) const CUcontext locked = lock(&cards[d]);
  cards[d].retained++;
  return *context = &cards[d], CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice d) {
  __attribute__((cleanup(unlock))) const CUcontext locked = lock(&cards[d]);
  REQUIRE(cards[d].retained, INVALID_CONTEXT);
  if (--cards[d].retained == 0) cards[d].fault = CUDA_SUCCESS;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  REQUIRE_CONTEXT();
  return *stream = calloc(1, sizeof **stream), CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) { return free(stream), CUDA_SUCCESS; }

CUresult cuStreamSynchronize(CUstream stream) {
  REQUIRE(current, INVALID_CONTEXT);
  CUresult (*work)(CUstream) = stream->work;
  stream->work = NULL;
  return work ? work(stream) : CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *available, size_t *total) {
  REQUIRE_CONTEXT();
  return *available = current->memory - current->used, *total = current->memory, CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  REQUIRE_CONTEXT();
  REQUIRE(bytes > 0, INVALID_VALUE);
  REQUIRE(bytes <= current->memory - current->used, OUT_OF_MEMORY);
  Allocation *a = malloc(sizeof *a);
  *a = (Allocation){map_guarded(bytes), bytes, current->allocations};
  current->allocations = a;
  current->used += bytes;
  record("alloc", current - cards);
  return *address = (CUdeviceptr)a->memory, CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  REQUIRE_CONTEXT();
  Allocation **link = &current->allocations;
  while (*link && (*link)->memory != (char *)address) link = &(*link)->next;
  Allocation *a = *link;
  REQUIRE(a, INVALID_VALUE);
  *link = a->next;
  current->used -= a->bytes;
  unmap_guarded(a->memory, a->bytes);
  free(a);
  record("free", current - cards);
  return CUDA_SUCCESS;
}

static int holds(CUcontext card, CUdeviceptr address, size_t bytes) {
  for (Allocation *a = card->allocations; a; a = a->next)
    if ((char *)address >= a->memory && (char *)address + bytes <= a->memory + a->bytes) return 1;
  return 0;
}

static CUresult fill(CUstream stream) {
  REQUIRE_CONTEXT();
  REQUIRE(holds(current, stream->fill.address, 4 * stream->fill.count), INVALID_VALUE);
  for (size_t i = 0; i < stream->fill.count; i++) ((unsigned *)stream->fill.address)[i] = stream->fill.word;
  return CUDA_SUCCESS;
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned word, size_t count, CUstream stream) {
  REQUIRE_IDLE(stream);
  return *stream = (struct CUstream_st){fill, .fill = {address, word, count}}, CUDA_SUCCESS;
}

static CUresult copy(CUstream stream) {
  REQUIRE_CONTEXT();
  const CUDA_MEMCPY2D *c = &stream->copy;
  const int up = c->dstMemoryType == CU_MEMORYTYPE_DEVICE;
  REQUIRE(c->srcMemoryType == (up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE), INVALID_VALUE);
  REQUIRE(up || c->dstMemoryType == CU_MEMORYTYPE_HOST, INVALID_VALUE);
  REQUIRE(!(c->srcXInBytes | c->srcY | c->dstXInBytes | c->dstY), NOT_SUPPORTED);
  REQUIRE(c->Height > 0 && c->srcPitch >= c->WidthInBytes && c->dstPitch >= c->WidthInBytes, INVALID_VALUE);
  REQUIRE(c->srcPitch <= INT32_MAX && c->dstPitch <= INT32_MAX, INVALID_VALUE);
  const size_t extent = (c->Height - 1) * (up ? c->dstPitch : c->srcPitch) + c->WidthInBytes;
  REQUIRE(holds(current, up ? c->dstDevice : c->srcDevice, extent), INVALID_VALUE);
  char *to = up ? (char *)c->dstDevice : c->dstHost;
  const char *from = up ? c->srcHost : (char *)c->srcDevice;
  for (size_t row = 0; row < c->Height; row++) memcpy(to + row * c->dstPitch, from + row * c->srcPitch, c->WidthInBytes);
  record(up ? "upload" : "download", current - cards);
  return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *c, CUstream stream) {
  REQUIRE_IDLE(stream);
  return *stream = (struct CUstream_st){copy, .copy = *c}, CUDA_SUCCESS;
}

// Each load opens a file of its own, so that cards do not share a kernel's globals.
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  REQUIRE_CONTEXT();
  const Elf64_Ehdr *header = image;
  REQUIRE(!memcmp(image, ELFMAG, SELFMAG) && header->e_machine == EM_X86_64, INVALID_IMAGE);
  static unsigned serial;
  char path[4096];
  snprintf(path, sizeof path, "%s/module-%d-%u", getenv("STANDIN_DIR"), getpid(), __sync_fetch_and_add(&serial, 1));
  FILE *file = fopen(path, "we");
  REQUIRE(file, OPERATING_SYSTEM);
  fwrite(image, 1, header->e_shoff + header->e_shnum * header->e_shentsize, file);
  fclose(file);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  unlink(path);
  REQUIRE(library, INVALID_IMAGE);
  *module = malloc(sizeof **module);
  **module = (struct CUmod_st){.card = current, .library = library, .shared = DEFAULT_SHARED};
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  REQUIRE_CONTEXT();
  REQUIRE(module->card == current, INVALID_HANDLE);
  dlclose(module->library);
  free(module);
  return CUDA_SUCCESS;
}

// A module has one kernel, so it serves as that function's handle too.
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  REQUIRE_CONTEXT();
  REQUIRE(module->entry = dlsym(module->library, name), NOT_FOUND);
  return *function = (CUfunction)module, CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  REQUIRE_CONTEXT();
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= current->shared, INVALID_VALUE);
  return ((CUmodule)function)->shared = value, CUDA_SUCCESS;
}

static CUresult run_blocks(CUstream stream) {
  REQUIRE_CONTEXT();
  const CUmodule module = stream->launch.module;
  const unsigned shared = stream->launch.shared;
  struct Block block = {.faulty = current->quirk == FAULTY};
  void *memory = map_guarded(shared);
  *(struct Block **)dlsym(module->library, "standin_block") = &block;
  *(void **)dlsym(module->library, "standin_shared") = memory;
  for (unsigned left = stream->launch.blocks; left > 0 && !current->fault; left--) {
    block.index.x = left - 1;
    poison(memory, shared);
    current->fault = run_block(current->scheduler, &block, stream->launch.threads, module->entry, stream->launch.parameters);
  }
  unmap_guarded(memory, shared);
  return current->fault;
}

static CUresult launch(CUstream stream) {
  const CUresult result = run_blocks(stream);
  __sync_fetch_and_sub(&current->launches, 1);
  return result;
}

// Every kernel has MAX_PARAMETERS parameters.
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void **given, void **extra) {
  REQUIRE_IDLE(stream);
  CUmodule module = (CUmodule)function;
  REQUIRE(module->card == current, INVALID_HANDLE);
  REQUIRE(blocks > 0 && threads > 0 && threads <= 1024 && (int)shared <= module->shared, INVALID_VALUE);
  REQUIRE(grid_y * grid_z * block_y * block_z == 1 && threads % 32 == 0 && !extra, NOT_SUPPORTED);
  *stream = (struct CUstream_st){launch, .launch = {module, blocks, threads, shared}};
  for (int i = 0; i < MAX_PARAMETERS; i++) stream->launch.parameters[i] = *(uint64_t *)given[i];
  record("launch", current - cards);
  if (__sync_fetch_and_add(&current->launches, 1) > 0) record("overlap", current - cards);
  return CUDA_SUCCESS;
}
