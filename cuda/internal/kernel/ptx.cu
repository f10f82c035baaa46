// The instructions that CUDA C has no name for. A compiler other than NVIDIA's has
// to bring functions of the same names.

#define INLINE static __device__ __forceinline__

// A long function that is called from many places costs more to compile than to
// call. A seed with a single thread needs them inline, to overlap their latencies.
#if LANES == 1
#define LONG static __device__ __noinline__
#else
#define LONG INLINE
#endif

#ifdef __CUDA_ARCH__

// threadIdx.x, which the compiler cannot tell from any other number.
INLINE unsigned fresh_thread_index() {
  unsigned index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}

// These err by one or two units in the last place.
INLINE float rough_divide(float a, float b) {
  asm("div.full.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

INLINE float rough_reciprocal(float a) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(a));
  return a;
}

INLINE float rough_sqrt(float a) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(a));
  return a;
}

// This errs by up to 2^-11 of its result.
INLINE float rough_tanh(float a) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(a));
  return a;
}

// C += A × B for a whole warp, where A is 16 by 8 and B is 8 by 8. It ignores the
// last 13 bits of each factor. Lane 4g + m holds
//
//     a0 = A[g][m]   a1 = A[g + 8][m]    a2 = A[g][m + 4]    a3 = A[g + 8][m + 4]
//     b0 = B[m][g]   b1 = B[m + 4][g]
//     c0 = C[g][2m]  c1 = C[g][2m + 1]   c2 = C[g + 8][2m]   c3 = C[g + 8][2m + 1]
INLINE void mma(float &c0, float &c1, float &c2, float &c3, unsigned a0, unsigned a1, unsigned a2, unsigned a3,
                unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
      : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
}

#endif
