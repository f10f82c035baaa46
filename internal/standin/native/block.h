// What a running kernel and the stand-in driver share.

#pragma once

struct Block {
  struct { unsigned x; } thread, index;
  void (*barrier)(void);
  float (*shuffle)(float value, int lane_mask);
};
