// What a thread does with several values at once.

// Moves WIDTH floats between registers and memory that is aligned to them. The
// compiler merges neighbouring accesses by itself only in shared memory.
template <int WIDTH, int STRIDE = 1> INLINE void load(float *to, const float *from) {
  if constexpr (WIDTH == 4) {
    const float4 v = *(const float4 *)from;
    to[0] = v.x, to[STRIDE] = v.y, to[2 * STRIDE] = v.z, to[3 * STRIDE] = v.w;
  } else if constexpr (WIDTH == 2) {
    const float2 v = *(const float2 *)from;
    to[0] = v.x, to[STRIDE] = v.y;
  } else {
    *to = *from;
  }
}

template <int WIDTH> INLINE void store(float *to, const float *from) {
  if constexpr (WIDTH == 4) {
    *(float4 *)to = float4{from[0], from[1], from[2], from[3]};
  } else {
    *(float2 *)to = float2{from[0], from[1]};
  }
}

// The sum over a warp, all of whose threads must call it.
LONG float warp_sum(float x) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) x += __shfl_xor_sync(0xffffffff, x, distance);
  return x;
}
