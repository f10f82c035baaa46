// The frame of every kernel. A block runs LANES seeds: one with all its threads,
// or 32 with a thread each, whose words then alternate in memory.

extern __shared__ __align__(16) float shared_memory[];

// A buffer that has a copy in shared memory, which skips a vector after every period of words.
struct Resident { int home, copy, words, period; };

template <bool BACK, int N> INLINE void copy_residents(const Resident (&buffers)[N], float *state, float *shared, int thread) {
#pragma unroll 1
  for (const Resident b : buffers) {
#pragma unroll 1
    for (int i = thread; i < b.words; i += THREADS / LANES) {
      int &home = ((int *)state)[(b.home + i) * LANES];
      int &copy = ((int *)shared)[(b.copy + i + i / b.period * 4) * LANES];
      if (BACK) home = copy; else copy = home;
    }
  }
}

// A launch serves one or more sessions, whose blocks follow each other.
struct Session {
  unsigned long long state, scratch, constants;  // addresses
  long long blocks, times;
};

// A sliced kernel runs the steps whose estimated start lies in a window of time,
// and passes over the others.
struct Slice {
  long long from, until;

  __device__ bool takes(long long work) {
    const bool now = from <= 0 && until > 0;
    from -= work, until -= work;
    return now;
  }
};

// The addresses of the block's part of global memory. Here they hold no registers.
__shared__ struct { unsigned long long state, scratch, constants; } memory;

// A function that was given a pointer would not know that it points to global memory.
INLINE float *global(unsigned long long address) { return (float *)__cvta_global_to_generic(address); }

// A loop over tiles asks for its thread's number on every trip. Otherwise the compiler
// works out all its addresses beforehand, and has no registers to keep them in. The
// mask shows that the number is not negative, which makes dividing it cheap.
INLINE int this_thread() { return LANES == 1 ? fresh_thread_index() & 0x7fffffff : 0; }

// Each function finds these anew, so that its callers need not keep them.
#define POINTERS                                                \
  const int lane = threadIdx.x % LANES, thread = this_thread(); \
  float *const state = global(memory.state) + lane;             \
  float *const scratch = global(memory.scratch) + lane;         \
  float *const shared = shared_memory + lane;                   \
  const float *const constants = global(memory.constants)

FUNCTIONS
extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    run(const Session *session, long long first_block, long long from, long long until) {
  long long block = first_block + blockIdx.x;
#pragma unroll 1
  for (; block >= session->blocks; session++) block -= session->blocks;
  if (threadIdx.x == 0) {
    memory.state = session->state + block * LANES * STATE_WORDS * 4;
    memory.scratch = session->scratch + block * LANES * SCRATCH_WORDS * 4;
    memory.constants = session->constants;
  }
  __syncthreads();
  const int times = session->times;
  Slice slice = {from, until};

PROGRAM
}
