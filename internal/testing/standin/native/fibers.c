// Runs a block's threads as fibers on the calling thread. A fiber runs until it
// has to wait for others, so any order of them is one that a GPU may choose.

#define _GNU_SOURCE
#include "fibers.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <xmmintrin.h>

enum { PAGE = 4096, GUARD = 16 * PAGE, STACK = 1 << 20, WARP = 32, MAX_THREADS = 1024, FLUSH_DENORMALS = 0x8040 };

typedef enum { AT_BARRIER, AT_EXCHANGE, DONE } State;

typedef struct {
  void *stack_pointer, *stack;
  State state;
  Offer offer;
} Fiber;

struct Scheduler {
  Fiber fibers[MAX_THREADS], *current;
  Offer offers[WARP];  // of the running warp's last exchange
  void *stack_pointer;
  Entry entry;
  const uint64_t *parameters;
  unsigned random;
  sigjmp_buf on_fault;
};

// The scheduler of the block that this thread is running, if any.
// The signal handler reads this, so it must not be allocated on first use.
static __thread __attribute__((tls_model("initial-exec"))) Scheduler *self;

static size_t whole_pages(size_t bytes) { return (bytes + PAGE - 1) / PAGE * PAGE; }

static char *map_between_guards(size_t bytes) {
  char *region = mmap(NULL, bytes + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (region == MAP_FAILED || mprotect(region + GUARD, bytes, PROT_READ | PROT_WRITE)) abort();
  return region + GUARD;
}

// As a float this is a NaN, and as an index it is far out of bounds.
void poison(void *memory, size_t bytes) {
  for (size_t i = 0; i < bytes / 4; i++) ((uint32_t *)memory)[i] = 0x7fc0dead;
}

void *map_guarded(size_t bytes) {
  char *pages = map_between_guards(whole_pages(bytes));
  poison(pages, whole_pages(bytes));
  return pages + (whole_pages(bytes) - bytes) / 16 * 16;
}

void unmap_guarded(void *memory, size_t bytes) {
  munmap((char *)((uintptr_t)memory / PAGE * PAGE) - GUARD, whole_pages(bytes) + 2 * GUARD);
}

// Saves the callee-saved registers on this stack and resumes another. ucontext
// does the same with a system call, 35 times slower.
__attribute__((visibility("hidden"))) void switch_stack(void **from, void *to);
__asm__(".pushsection .text\n"
        "switch_stack:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");

static void wait_as(State state) {
  self->current->state = state;
  switch_stack(&self->current->stack_pointer, self->stack_pointer);
}

static void barrier(void) { wait_as(AT_BARRIER); }

static const Offer *exchange(Offer mine) {
  self->current->offer = mine;
  wait_as(AT_EXCHANGE);
  return self->offers;
}

static void start(void) {
  const uint64_t *p = self->parameters;
  self->entry(p[0], p[1], p[2], p[3]);
  wait_as(DONE);
}

static void prepare(Fiber *f) {
  if (!f->stack) f->stack = map_between_guards(STACK);
  // Six registers, then start as the return address, then the slot that a call would have pushed.
  void **top = (void **)((char *)f->stack + STACK) - 8;
  top[6] = (void *)start;
  f->stack_pointer = top;
}

static unsigned count(const Fiber *fibers, unsigned n, State state) {
  unsigned found = 0;
  for (unsigned i = 0; i < n; i++) found += fibers[i].state == state;
  return found;
}

// Fills order with 0 to n-1, in a different order each time.
static void permute(unsigned *order, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    self->random = self->random * 1664525 + 1013904223;
    const unsigned other = (uint64_t)self->random * (i + 1) >> 32;
    order[i] = order[other];
    order[other] = i;
  }
}

// Runs a warp as far as it can go without the others.
static void run_warp(struct Block *block, unsigned first) {
  Fiber *warp = self->fibers + first;
  for (;;) {
    unsigned lanes[WARP] = {0};
    permute(lanes, WARP);
    for (int i = 0; i < WARP; i++) {
      block->thread.x = first + lanes[i];
      self->current = &warp[lanes[i]];
      switch_stack(&self->stack_pointer, self->current->stack_pointer);
    }
    if (count(warp, WARP, AT_EXCHANGE) < WARP) return;
    for (int lane = 0; lane < WARP; lane++) self->offers[lane] = warp[lane].offer;
    if (block->faulty) self->offers[1] = self->offers[0];
  }
}

static CUresult schedule(struct Block *block, unsigned threads) {
  for (unsigned i = 0; i < threads; i++) prepare(&self->fibers[i]);
  do {
    unsigned warps[MAX_THREADS / WARP] = {0};
    permute(warps, threads / WARP);
    for (unsigned i = 0; i < threads / WARP; i++) run_warp(block, warps[i] * WARP);
  } while (count(self->fibers, threads, AT_BARRIER) == threads);
  return count(self->fibers, threads, DONE) == threads ? CUDA_SUCCESS : CUDA_ERROR_LAUNCH_FAILED;
}

static struct sigaction earlier[NSIG];

// A fault in a kernel ends its launch. Any other belongs to the Go runtime.
static void on_signal(int signal, siginfo_t *info, void *context) {
  if (self) siglongjmp(self->on_fault, signal);
  earlier[signal].sa_sigaction(signal, info, context);
}

static void catch_faults(void) {
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGSEGV, &action, &earlier[SIGSEGV]);
  sigaction(SIGILL, &action, &earlier[SIGILL]);
}

Scheduler *new_scheduler(void) { return calloc(1, sizeof(Scheduler)); }

CUresult run_block(Scheduler *scheduler, struct Block *block, unsigned threads, Entry entry, const uint64_t *parameters) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, catch_faults);
  self = scheduler;
  self->entry = entry;
  self->parameters = parameters;
  block->barrier = barrier;
  block->exchange = exchange;

  const unsigned mode = _mm_getcsr();
  CUresult result;
  switch (sigsetjmp(self->on_fault, 1)) {
    case 0:
      _mm_setcsr(mode | FLUSH_DENORMALS);
      result = schedule(block, threads);
      break;
    case SIGSEGV:
      result = CUDA_ERROR_ILLEGAL_ADDRESS;
      break;
    default:
      result = CUDA_ERROR_ILLEGAL_INSTRUCTION;
  }
  self = NULL;
  _mm_setcsr(mode);
  return result;
}
