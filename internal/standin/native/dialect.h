// The part of CUDA C that shoal's kernels use, for g++. It includes no system
// header, as NVRTC has none.

#include "block.h"

// The driver points these at the running block before a launch.
extern "C" {
Block *standin_block;
float (*standin_shared)[];
}

#define __global__
#define __device__
#define __shared__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes)
#define threadIdx (standin_block->thread)
#define blockIdx (standin_block->index)

// Turns `extern __shared__ float shared_memory[]` into the pointer above.
#define shared_memory (*standin_shared)

struct alignas(8) float2 { float x, y; };
struct alignas(16) float4 { float x, y, z, w; };

static inline void __syncthreads() { standin_block->barrier(); }
static inline float __shfl_xor_sync(unsigned lanes, float value, int lane_mask) {
  if (lanes != 0xffffffff) __builtin_trap();
  return standin_block->shuffle(value, lane_mask);
}

static inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
static inline int __clz(int a) { return a ? __builtin_clz(a) : 32; }
static inline int min(int a, int b) { return b < a ? b : a; }
static inline int max(int a, int b) { return b > a ? b : a; }

extern "C" {
float fmaf(float, float, float), powf(float, float), fabsf(float), floorf(float), sqrtf(float), expf(float),
    expm1f(float), logf(float), log1pf(float), tanhf(float), sinf(float), cosf(float);
}

// The C library has no inverse error function. This is Winitzki's approximation,
// polished by Newton's method.
static inline float erfinvf(float y) {
  const double pi = 3.141592653589793, a = 0.147, log = __builtin_log1p(-(double)y * y), b = 2 / (pi * a) + log / 2;
  double x = __builtin_copysign(__builtin_sqrt(__builtin_fabs(__builtin_sqrt(b * b - log / a) - b)), y);
  for (int i = 0; i < 4; i++) x -= (__builtin_erf(x) - y) * __builtin_sqrt(pi) / 2 * __builtin_exp(x * x);
  return x;
}
