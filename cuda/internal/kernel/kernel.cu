// The frame of every kernel. A block runs LANES seeds: one with all its threads,
// or 32 with a thread each, whose words then alternate in memory.

extern __shared__ __align__(16) float shared_memory[];

// The state and the scratch memory are not __restrict__, which would let the
// compiler move their reads and writes across a barrier.
extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    run(float *all_state, float *all_scratch, const float *__restrict__ constants, long long times) {
  const int lane = threadIdx.x % LANES, thread = LANES == 1 ? threadIdx.x : 0;
  const unsigned long long first_seed = (unsigned long long)blockIdx.x * LANES;
  float *const state = (float *)__builtin_assume_aligned(all_state + first_seed * STATE_WORDS, 16) + lane;
  float *const scratch = (float *)__builtin_assume_aligned(all_scratch + first_seed * SCRATCH_WORDS, 16) + lane;
  float *const shared = shared_memory + lane;

PROGRAM
}
