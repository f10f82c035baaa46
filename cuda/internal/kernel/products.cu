// One step of a thread's share of a matrix product: ROWS by COLS sums, held in
// registers. Each operand holds the terms of one row, or column, after another.

template <int ROWS, int COLS, int TERMS> INLINE void add_products(float *sum, const float *a, const float *b) {
#pragma unroll
  for (int k = 0; k < TERMS; k++)
#pragma unroll
    for (int i = 0; i < ROWS; i++)
#pragma unroll
      for (int j = 0; j < COLS; j++) sum[i * COLS + j] = fmaf(a[i * TERMS + k], b[j * TERMS + k], sum[i * COLS + j]);
}

// A tensor core cuts a factor's mantissa to 10 bits, which on average takes 0.72·2^-11
// of it. Adding that share first rounds it, to within 0.72 of the last place, and leaves
// alone what 10 bits can hold. cvt.rna would take three instructions for this one.
INLINE unsigned to_tf32(float a) { return __float_as_int(a * (1.0f + 0.72f / 2048)); }

// add_products on the tensor cores, where the threads of a warp pool their operands.
// Each brings two terms of its own rows, and of COLS / 2 columns. Of a fragment's 16
// columns one instruction takes the even ones and another the odd ones, which
// leaves a thread the sums of four neighbours.
template <int ROWS, int COLS> INLINE void add_fragments(float *sum, const float *a, const float *b) {
  unsigned x[2 * ROWS], y[COLS];
#pragma unroll
  for (int i = 0; i < 2 * ROWS; i++) x[i] = to_tf32(a[i]);
#pragma unroll
  for (int j = 0; j < COLS; j++) y[j] = to_tf32(b[j]);
#pragma unroll
  for (int i = 0; i < ROWS; i += 2)
#pragma unroll
    for (int j = 0; j < COLS / 2; j++) {
      float *upper = sum + i * COLS + j / 2 * 4 + j % 2, *lower = upper + COLS;
      mma(upper[0], upper[2], lower[0], lower[2], x[2 * i], x[2 * i + 2], x[2 * i + 1], x[2 * i + 3], y[2 * j], y[2 * j + 1]);
    }
}
