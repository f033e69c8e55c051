/* The program under QEMU: `guest FUNCTION RESULT-FILE` calls one function once. */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEVER_INLINE __attribute__((noinline))
#define QUOTE(text) #text
#define REPEAT(count, instruction) ".rept " QUOTE(count) "\n" instruction "\n.endr"

enum { PAINTED_WORDS = 16384, PAINT = 0x5AFEC0DE, FRAME_BYTES = 256 };

typedef void kernel(const void *in, void *out);

/* A program has only those that its case needs. */
__attribute__((weak)) kernel pool, window_innermost, channels_innermost;

static void nothing(const void *in, void *out) { (void)in, (void)out; }

static void nops(const void *in, void *out) {
  (void)in, (void)out;
  __asm__ volatile(REPEAT(NOP_COUNT, "nop"));
}

/* The plugin knows these by name. Their bodies differ, or a compiler might merge them. */
void count_start(void), count_stop(void);
NEVER_INLINE void count_start(void) { __asm__ volatile("" ::: "memory"); }
NEVER_INLINE void count_stop(void) { __asm__ volatile("nop" ::: "memory"); }

static NEVER_INLINE void *callers_stack_pointer(void) {
#ifdef __hexagon__ /* There, clang's __builtin_dwarf_cfa is the caller's frame pointer. */
  void *pointer;
  __asm__ volatile("%0 = r29" : "=r"(pointer));
  return pointer;
#else
  return __builtin_dwarf_cfa();
#endif
}

/* Returns how deep the function wrote into the stack. */
static NEVER_INLINE size_t counted_call(kernel *function, const void *in, void *out) {
  volatile uint32_t *const bottom = (uint32_t *)callers_stack_pointer() - PAINTED_WORDS;
  for (size_t i = 0; i < PAINTED_WORDS; i++) bottom[i] = PAINT;
  count_start();
  function(in, out);
  count_stop();
  size_t untouched = 0;
  while (untouched < PAINTED_WORDS && bottom[untouched] == PAINT) untouched++;
  return (PAINTED_WORDS - untouched) * sizeof *bottom;
}

static _Noreturn void fail(const char *what) {
  perror(what);
  exit(EXIT_FAILURE);
}

static void *load(const char *path, size_t *bytes) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) fail(path);
  *bytes = (size_t)ftell(file);
  void *data = malloc(*bytes);
  if (!data || fseek(file, 0, SEEK_SET) != 0 || fread(data, *bytes, 1, file) != 1) fail(path);
  fclose(file);
  return data;
}

static kernel *find(const char *name) {
  const struct {
    const char *name;
    kernel *function;
  } functions[] = {{"pool", pool},
                   {"window", window_innermost},
                   {"channels", channels_innermost},
                   {"nothing", nothing},
                   {"nops", nops}};
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    if (strcmp(name, functions[i].name) == 0) return functions[i].function;
  return NULL;
}

int main(int argc, char **argv) {
  kernel *function = argc == 3 ? find(argv[1]) : NULL;
  if (!function) {
    fputs("usage: guest pool|window|channels RESULT-FILE\n", stderr);
    return EXIT_FAILURE;
  }
  size_t in_bytes = 0, out_bytes = 0;
  void *in = load(INPUT_FILE, &in_bytes), *out = load(POISON_FILE, &out_bytes);
  const uintptr_t stack = (uintptr_t)callers_stack_pointer(), end = (uintptr_t)out + out_bytes;
  if ((uintptr_t)out < stack && end + PAINTED_WORDS * sizeof(uint32_t) + FRAME_BYTES > stack) {
    fputs("the tensors do not fit the board's memory; lower --max-kib\n", stderr);
    return EXIT_FAILURE;
  }
  const result_header header = {counted_call(function, in, out)};
  FILE *file = fopen(argv[2], "wb");
  if (!file || fwrite(&header, sizeof header, 1, file) != 1 ||
      fwrite(out, out_bytes, 1, file) != 1 || fclose(file) != 0)
    fail(argv[2]);
  free(in);
  free(out);
  return EXIT_SUCCESS;
}
