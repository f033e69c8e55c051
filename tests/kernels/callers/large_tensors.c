/* Calls kernels on tensors of gigabytes, of which only the ends hold data. The test includes its
 * kernels first, and defines CALLS: the rows of `calls`. Call N reads the end of its input from the
 * file N.in, and writes the ends of its results to N.out and N.indices. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE 1 /* For MAP_ANONYMOUS under -std=c99. */
#endif

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { INPUT, OUTPUT, INDICES, TENSORS };

/* Border rows go to the first parts. */
enum { FIRST_PARTS = 4, BLOCK_BYTES = 4 << 20, PART_SECONDS = 5 };

typedef struct {
  int (*kernel)(void *const *tensors, size_t part, size_t parts);
  size_t parts;
  size_t bytes[TENSORS], end_bytes[TENSORS];
} call;

#ifndef CALLS
#define CALLS                                                                                      \
  { 0 }
#endif

/* The byte that fills the rest of a tensor, in a call of one part. */
#ifndef BACKGROUND
#define BACKGROUND 0
#endif

static void require(int succeeded, const char *what) {
  if (succeeded) return;
  perror(what);
  exit(EXIT_FAILURE);
}

/* Pages take memory only once they are written. If all will be, all but the last are one block. */
static char *map_tensor(size_t bytes, int is_all_touched) {
  const int access = PROT_READ | PROT_WRITE;
  char *start = mmap(NULL, bytes + 1, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(start != MAP_FAILED, "mmap");
  if (!is_all_touched) return start;
  FILE *block = tmpfile();
  require(block && ftruncate(fileno(block), BLOCK_BYTES) == 0, "tmpfile");
  size_t at = 0;
  for (; at + (2 * (size_t)BLOCK_BYTES) <= bytes; at += BLOCK_BYTES) {
    require(mmap(start + at, BLOCK_BYTES, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                 fileno(block), 0) != MAP_FAILED,
            "mmap");
  }
  require(fclose(block) == 0, "fclose");
  if (at) at -= BLOCK_BYTES;
  memset(start + at, BACKGROUND, bytes - at);
  return start;
}

static void transfer_end(const call *c, size_t number, int role, char *tensor) {
  static const char *const extensions[TENSORS] = {"in", "out", "indices"};
  char path[32];
  snprintf(path, sizeof path, "%zu.%s", number, extensions[role]);
  FILE *file = fopen(path, role == INPUT ? "rb" : "wb");
  require(file != NULL, path);
  const size_t count = c->end_bytes[role];
  char *end = tensor + c->bytes[role] - count;
  const size_t moved = role == INPUT ? fread(end, 1, count, file) : fwrite(end, 1, count, file);
  require(fclose(file) == 0 && moved == count, path);
}

static void make_call(const call *c, size_t number) {
  require(c->kernel != NULL, "kernel");
  void *tensors[TENSORS];
  for (int role = 0; role < TENSORS; role++)
    tensors[role] = map_tensor(c->bytes[role], c->parts == 1);
  transfer_end(c, number, INPUT, tensors[INPUT]);
  /* Ends a part that touches every page, before it fills the memory. */
  const struct itimerval patience = {.it_value.tv_sec = c->parts > 1 ? PART_SECONDS : 0};
  require(setitimer(ITIMER_PROF, &patience, NULL) == 0, "setitimer");
  int is_refused = c->kernel(tensors, c->parts - 1, c->parts);
  for (size_t part = 0; part < FIRST_PARTS && part + 1 < c->parts; part++)
    is_refused |= c->kernel(tensors, part, c->parts);
  if (is_refused) fprintf(stderr, "call %zu was refused\n", number);
  for (int role = 0; role < TENSORS; role++) {
    if (role != INPUT) transfer_end(c, number, role, tensors[role]);
    require(munmap(tensors[role], c->bytes[role] + 1) == 0, "munmap");
  }
}

int main(void) {
  static const call calls[] = {CALLS};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) make_call(&calls[i], i);
  return 0;
}
