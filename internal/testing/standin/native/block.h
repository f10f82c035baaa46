// What a running kernel and the stand-in driver share.

#pragma once

// What each thread of a warp offers to the others.
typedef struct { float values[6]; } Offer;

struct Block {
  struct { unsigned x; } thread, index;
  void (*barrier)(void);
  // Waits for the whole warp, and returns the offers of its 32 threads.
  const Offer *(*exchange)(Offer mine);
  int faulty;
};
