// A stand-in for NVRTC. Its "cubin" is a shared object that g++ compiled.

#define _GNU_SOURCE
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events.h"

enum { SUCCESS = 0, COMPILATION_ERROR = 6 };

typedef struct { char *data; size_t size; } Bytes;
typedef struct { char *source; Bytes log, image; } Program;

// Contraction is off, as for NVRTC. The sanitizers trap a misaligned vector, an
// index outside a local array, and arithmetic that is undefined on a GPU too.
static const char command[] =
    "g++ -x c++ -std=c++17 -O1 -march=native -ffp-contract=off -fno-math-errno -fno-strict-aliasing -w -pipe "
    "-fsanitize=alignment,bounds,integer-divide-by-zero,shift -fsanitize-undefined-trap-on-error "
    "-shared -fPIC -nostdlib -Wl,-Bsymbolic -include \"$STANDIN_DIR/native/dialect.h\" "
    "-o \"$stem.so\" \"$stem\" -lm 2>\"$stem.log\"";

// Reads a file and removes it. The bytes end with a zero, which size counts.
static Bytes take(const char *stem, const char *suffix) {
  char path[4200];
  snprintf(path, sizeof path, "%s%s", stem, suffix);
  struct stat info;
  Bytes bytes = {calloc(stat(path, &info) ? 1 : info.st_size + 1, 1), 1};
  FILE *file = fopen(path, "re");
  if (file) {
    bytes.size += fread(bytes.data, 1, info.st_size, file);
    fclose(file);
    unlink(path);
  }
  return bytes;
}

int nvrtcCompileProgram(Program *p, int count, char **options) {
  char stem[4096], line[1024];
  snprintf(stem, sizeof stem, "%s/kernel-XXXXXX", getenv("STANDIN_DIR"));
  FILE *source = fdopen(mkstemp(stem), "w");
  if (!source) return COMPILATION_ERROR;
  fputs(p->source, source);
  fclose(source);
  snprintf(line, sizeof line, "stem=\"$STANDIN_DIR%s\"; %s", strrchr(stem, '/'), command);
  int failed = system(line);
  unlink(stem);
  p->log = take(stem, ".log");
  p->image = take(stem, ".so");
  record("compile", -1);
  return failed ? COMPILATION_ERROR : SUCCESS;
}

int nvrtcCreateProgram(Program **p, const char *source, const char *name, int count, char **headers, char **names) {
  *p = calloc(1, sizeof **p);
  (*p)->source = strdup(source);
  return SUCCESS;
}

int nvrtcDestroyProgram(Program **p) {
  free((*p)->source), free((*p)->log.data), free((*p)->image.data), free(*p);
  return SUCCESS;
}

#define OUTPUT(name, field)                                                                \
  int nvrtcGet##name##Size(Program *p, size_t *size) { return *size = p->field.size, 0; }  \
  int nvrtcGet##name(Program *p, char *to) { return memcpy(to, p->field.data, p->field.size), 0; }
OUTPUT(ProgramLog, log)
OUTPUT(CUBIN, image)
OUTPUT(PTX, image)

static const int archs[] = {75, 80, 90};

int nvrtcVersion(int *major, int *minor) { return *major = 12, *minor = 0, SUCCESS; }
int nvrtcGetNumSupportedArchs(int *count) { return *count = sizeof archs / sizeof *archs, SUCCESS; }
int nvrtcGetSupportedArchs(int *to) { return memcpy(to, archs, sizeof archs), SUCCESS; }
