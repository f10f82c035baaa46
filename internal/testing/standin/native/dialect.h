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
  return standin_block->exchange({value})[threadIdx.x % 32 ^ lane_mask].values[0];
}

static inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
static inline int __float_as_int(float a) { return __builtin_bit_cast(int, a); }
static inline void *__cvta_global_to_generic(unsigned long long address) { return (void *)address; }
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

// The instructions of ptx.cu. Those that are rough on a card are so here: each is
// off by about as much as NVIDIA allows.

static inline unsigned fresh_thread_index() { return threadIdx.x; }

static inline float rough_divide(float a, float b) { return a / b * (1 + 0x1p-23f); }
static inline float rough_reciprocal(float a) { return 1 / a * (1 - 0x1p-24f); }
static inline float rough_sqrt(float a) { return sqrtf(a) * (1 - 0x1p-24f); }

static inline float rough_tanh(float a) { return a == a ? __uint_as_float(__float_as_int(tanhf(a)) + 0x1000 & ~0x1fff) : a; }

__attribute__((noinline)) static void mma(float &c0, float &c1, float &c2, float &c3, unsigned a0, unsigned a1, unsigned a2,
                                          unsigned a3, unsigned b0, unsigned b1) {
  const auto factor = [](unsigned bits) { return __uint_as_float(bits & ~0x1fffu); };
  const Offer *lanes = standin_block->exchange({factor(a0), factor(a1), factor(a2), factor(a3), factor(b0), factor(b1)});
  const auto dot = [&](int row, int column) {
    double sum = 0;
    for (int k = 0; k < 8; k++)
      sum += (double)lanes[row % 8 * 4 + k % 4].values[row / 8 + k / 4 * 2] * lanes[column * 4 + k % 4].values[4 + k / 4];
    return sum;
  };
  const int row = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
  c0 += dot(row, column), c1 += dot(row, column + 1), c2 += dot(row + 8, column), c3 += dot(row + 8, column + 1);
}
