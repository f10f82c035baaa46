#pragma once

#include <cuda.h>
#include <stdint.h>

#include "block.h"

enum { MAX_PARAMETERS = 4 };

// Every parameter travels in an integer register, so one type fits all kernels.
typedef void (*Entry)(uint64_t, uint64_t, uint64_t, uint64_t);

// The stacks of a block's threads, for one block at a time.
typedef struct Scheduler Scheduler;
Scheduler *new_scheduler(void);

// Runs the threads of one block, a whole number of warps, to their end, or to a fault.
CUresult run_block(Scheduler *scheduler, struct Block *block, unsigned threads, Entry entry, const uint64_t *parameters);

// Memory that ends at an inaccessible page, and has one before it. It holds NaNs.
void *map_guarded(size_t bytes);
void unmap_guarded(void *memory, size_t bytes);
void poison(void *memory, size_t bytes);
