// One thread's share of a matrix product: ROWS by COLS sums, held in registers.
// The operands are functions from a position to its address, which hide tiles,
// padding and the thread's place in the matrix.

// The widest vector that divides a run of n floats.
template <int N> struct Vector { static const int width = N % 4 == 0 ? 4 : N % 2 == 0 ? 2 : 1; };

// Loads a run of N floats that starts at a multiple of N.
template <int N, class Address> INLINE void load(float (&to)[N], Address from) {
#pragma unroll
  for (int i = 0; i < N; i += Vector<N>::width) {
    if constexpr (Vector<N>::width == 4) {
      const float4 v = *(const float4 *)from(i);
      to[i] = v.x, to[i + 1] = v.y, to[i + 2] = v.z, to[i + 3] = v.w;
    } else if constexpr (Vector<N>::width == 2) {
      const float2 v = *(const float2 *)from(i);
      to[i] = v.x, to[i + 1] = v.y;
    } else {
      to[i] = *from(i);
    }
  }
}

template <int ROWS, int COLS> INLINE void add_products(float (&sum)[ROWS * COLS], float (&x)[ROWS], float (&y)[COLS]) {
#pragma unroll
  for (int i = 0; i < ROWS; i++)
#pragma unroll
    for (int j = 0; j < COLS; j++) sum[i * COLS + j] = fmaf(x[i], y[j], sum[i * COLS + j]);
}

// Adds A times B to sum, in STEPS steps of RUN terms. a(i, k) is where step k of
// row i starts. b(k, u, j) is term u of step k of column j; its neighbours in
// memory are the next terms if B is TRANSPOSED, and otherwise the next columns.
template <int ROWS, int COLS, int STEPS, int RUN, bool TRANSPOSED, class A, class B>
INLINE void dense(float (&sum)[ROWS * COLS], A a, B b) {
#pragma unroll 2
  for (int k = 0; k < STEPS; k++) {
    float rows[ROWS][RUN], columns[COLS][RUN];
#pragma unroll
    for (int i = 0; i < ROWS; i++) load(rows[i], [&](int u) { return a(i, k) + u; });
    if constexpr (TRANSPOSED) {
#pragma unroll
      for (int j = 0; j < COLS; j++) load(columns[j], [&](int u) { return b(k, u, j); });
    }
#pragma unroll
    for (int u = 0; u < RUN; u++) {
      float x[ROWS], y[COLS];
#pragma unroll
      for (int i = 0; i < ROWS; i++) x[i] = rows[i][u];
      if constexpr (TRANSPOSED) {
#pragma unroll
        for (int j = 0; j < COLS; j++) y[j] = columns[j][u];
      } else {
        load(y, [&](int j) { return b(k, u, j); });
      }
      add_products(sum, x, y);
    }
  }
}

// Adds the transpose of A times B to sum. a(k, i) and b(k, j) are in row k.
template <int ROWS, int COLS, class A, class B> INLINE void outer(float (&sum)[ROWS * COLS], int rows, A a, B b) {
#pragma unroll 4
  for (int k = 0; k < rows; k++) {
    float x[ROWS], y[COLS];
    load(x, [&](int i) { return a(k, i); });
    load(y, [&](int j) { return b(k, j); });
    add_products(sum, x, y);
  }
}

// Adds the rows of B to sum.
template <int COLS, class B> INLINE void total(float (&sum)[COLS], int rows, B b) {
  const float one = 1.0f;
  outer<1, COLS>(sum, rows, [&](int, int) { return &one; }, b);
}

// The sum over a warp, all of whose threads must call it.
INLINE float warp_sum(float x) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) x += __shfl_xor_sync(0xffffffff, x, distance);
  return x;
}
