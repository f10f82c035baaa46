// The log of events that tests count.

#pragma once

#include <stdio.h>
#include <stdlib.h>

// Appends one line, which is atomic, so that processes can share the log. A card
// below zero is left out.
static void record(const char *event, int card) {
  char path[4096];
  snprintf(path, sizeof path, "%s/events", getenv("STANDIN_DIR"));
  FILE *log = fopen(path, "ae");
  if (!log) return;
  fprintf(log, card < 0 ? "%s\n" : "%s %d\n", event, card);
  fclose(log);
}
