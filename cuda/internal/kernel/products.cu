// One thread's share of a matrix product: ROWS by COLS sums, held in registers.
// The operands are functions from a position to its address, which hide tiles,
// padding and the thread's place in the matrix.

// Loads a run of N floats that starts at a multiple of N, in the widest vectors that divide it.
template <int N, class Address> INLINE void load_run(float (&to)[N], Address from) {
  const int WIDTH = N % 4 == 0 ? 4 : N % 2 == 0 ? 2 : 1;
#pragma unroll
  for (int i = 0; i < N; i += WIDTH) load<WIDTH>(&to[i], from(i));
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
    for (int i = 0; i < ROWS; i++) load_run(rows[i], [&](int u) { return a(i, k) + u; });
    if constexpr (TRANSPOSED) {
#pragma unroll
      for (int j = 0; j < COLS; j++) load_run(columns[j], [&](int u) { return b(k, u, j); });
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
        load_run(y, [&](int j) { return b(k, u, j); });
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
    load_run(x, [&](int i) { return a(k, i); });
    load_run(y, [&](int j) { return b(k, j); });
    add_products(sum, x, y);
  }
}

// Adds the rows of B to sum.
template <int COLS, class B> INLINE void total(float (&sum)[COLS], int rows, B b) {
  const float one = 1.0f;
  outer<1, COLS>(sum, rows, [&](int, int) { return &one; }, b);
}
