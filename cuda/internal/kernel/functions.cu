// The element-wise functions, as package ir defines them. The compiler is told
// not to contract, so a product and a sum are fused only where fmaf says so.

template <class T> INLINE T fn_copy(T a) { return a; }
template <class T> INLINE T fn_select(float a, T b, T c) { return a != 0.0f ? b : c; }

INLINE float truth(bool condition) { return condition ? 1.0f : 0.0f; }

INLINE float fn_add(float a, float b) { return a + b; }
INLINE float fn_sub(float a, float b) { return a - b; }
INLINE float fn_mul(float a, float b) { return a * b; }
INLINE float fn_min(float a, float b) { return b < a ? b : a; }
INLINE float fn_max(float a, float b) { return b > a ? b : a; }
INLINE float fn_pow(float a, float b) { return powf(a, b); }
INLINE float fn_neg(float a) { return -a; }
INLINE float fn_abs(float a) { return fabsf(a); }
INLINE float fn_sign(float a) { return truth(a > 0.0f) - truth(a < 0.0f); }
INLINE float fn_floor(float a) { return floorf(a); }
INLINE float fn_exp(float a) { return expf(a); }
LONG float fn_expm1(float a) { return expm1f(a); }
INLINE float fn_log(float a) { return logf(a); }
INLINE float fn_log1p(float a) { return log1pf(a); }
INLINE float fn_tanh(float a) { return tanhf(a); }
INLINE float fn_sin(float a) { return sinf(a); }
INLINE float fn_cos(float a) { return cosf(a); }
INLINE float fn_flush(float a) { return fabsf(a) < FLUSH_BELOW ? 0.0f : a; }
INLINE float fn_less(float a, float b) { return truth(a < b); }
INLINE float fn_less_eq(float a, float b) { return truth(a <= b); }
INLINE float fn_equal(float a, float b) { return truth(a == b); }
INLINE float fn_not_equal(float a, float b) { return truth(a != b); }

// The compiler's own division and square root branch to a slow path for a zero,
// which Adam's moments often are. These correct the hardware's estimate by one of
// Newton's steps, so a result above 1e-30 that a float can hold comes out exactly.
// Where that step adds nothing or is not finite, the estimate is the answer.
INLINE float corrected(float estimate, float step) {
  const float size = fabsf(step);
  return size > 0.0f && size < fabsf(estimate) ? estimate + step : estimate;
}

INLINE float fn_div(float a, float b) {
  const float quotient = rough_divide(a, b);
  return corrected(quotient, fmaf(-quotient, b, a) * rough_reciprocal(b));
}

INLINE float fn_sqrt(float a) {
  const float root = rough_sqrt(a);
  return corrected(root, fmaf(-root, root, a) * rough_reciprocal(root + root));
}

INLINE float fn_mul_add(float a, float b, float c) { return fmaf(a, b, c); }
INLINE float fn_mul_sub(float a, float b, float c) { return fmaf(-a, b, c); }
INLINE float fn_relu(float a) { return a <= 0.0f ? 0.0f : a; }
INLINE float fn_relu_grad(float a, float b) { return a <= 0.0f ? 0.0f : b; }
INLINE float fn_tanh_grad(float a, float b) { return fmaf(-a, a, 1.0f) * b; }

// Signed overflow is undefined, so the wrapping functions go through unsigned.
INLINE int fn_int_add(unsigned a, unsigned b) { return a + b; }
INLINE int fn_int_sub(unsigned a, unsigned b) { return a - b; }
INLINE int fn_int_mul(unsigned a, unsigned b) { return a * b; }
INLINE int fn_int_div(int a, int b) { return b <= 0 ? 0 : a / b - (a % b < 0); }
INLINE int fn_int_mod(int a, int b) { return b <= 0 ? 0 : a % b + (a % b < 0 ? b : 0); }
INLINE int fn_int_min(int a, int b) { return min(a, b); }
INLINE int fn_int_max(int a, int b) { return max(a, b); }
INLINE float fn_int_less(int a, int b) { return truth(a < b); }
INLINE float fn_int_equal(int a, int b) { return truth(a == b); }
INLINE float fn_to_float(int a) { return (float)a; }
INLINE int fn_to_int(float a) { return (int)(a > -MAX_TO_INT ? fn_min(a, MAX_TO_INT) : -MAX_TO_INT); }

// The entry of a table that an index names.
INLINE int entry(int index, int entries) { return min(max(index, 0), entries - 1); }

LONG int fn_threefry(unsigned key0, unsigned key1, unsigned x0, unsigned x1) {
  const unsigned keys[3] = {key0, key1, key0 ^ key1 ^ THREEFRY_PARITY};
  const int rotations[8] = {THREEFRY_ROTATIONS};
  x0 += key0, x1 += key1;
#pragma unroll
  for (int round = 0; round < THREEFRY_ROUNDS; round++) {
    const int rotation = rotations[round % 8], n = round / 4 + 1;
    x0 += x1;
    x1 = (x1 << rotation | x1 >> (32 - rotation)) ^ x0;
    if (round % 4 == 3) x0 += keys[n % 3], x1 += keys[(n + 1) % 3] + n;
  }
  return x0;
}

INLINE float fn_uniform(unsigned bits) { return (float)(bits >> 8) * (1.0f / (1 << 24)); }
INLINE int fn_below(unsigned bits, unsigned n) { return __umulhi(bits, n); }

// The centre of the cell, an odd multiple of 2^-23, is exact in a float.
LONG float fn_normal(unsigned bits) {
  return 1.41421356f * erfinvf((float)((int)(bits >> 8 | 1) - (1 << 23)) * (1.0f / (1 << 23)));
}

LONG int fn_permute(unsigned i, unsigned key, unsigned n) {
  if ((int)n <= 0 || i >= n) return i;
  const int width = max(32 - __clz(n - 1), PERMUTE_MIN_BITS), low = width / 2, high = width - low;
  do {
#pragma unroll
    for (unsigned round = 0; round < PERMUTE_ROUNDS; round++) {
      const unsigned right = i & ((1u << low) - 1);
      unsigned h = (right ^ (key + round * PERMUTE_STEP)) * PERMUTE_MIX1;
      h = (h ^ h >> 15) * PERMUTE_MIX2;
      i = right << high | (((i >> low) + (h >> 16)) & ((1u << high) - 1));
    }
  } while (i >= n);
  return i;
}
