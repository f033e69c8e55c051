/* How to compile and run a target's output on this machine. */
#ifndef TOOLCHAIN_H
#define TOOLCHAIN_H

#include "support/pool_case.h"
#include "support/process.h"

#define CPU_HAS(feature) "__builtin_cpu_supports(\"" feature "\")"

typedef struct {
  const char *target;
  const char *compiler;        /* With its flags, also those for linking. */
  const char *kernel_compiler; /* If not NULL, takes its place for the code under test. */
  const char *startup;         /* Sources under `tests/` that every program needs, or NULL. */
  const char *platform;        /* NAME of the driver's platform_NAME.c; NULL for posix. */
  const char *emulator;        /* The program's path is appended. NULL runs it directly. */
  const char *variants;    /* Words that end `emulator` in turn, for a run with each; or NULL. */
  const char *condition;   /* A C expression that must hold on the target, or NULL. */
  const char *call_guard;  /* A declaration in scope during each call of a kernel, or NULL. */
  const char *templates;   /* Those that must apply, and get every case whatever the thinning. */
  size_t alignment;        /* Of tensors, in bytes; 0 for the element's own. */
  size_t tensor_memory;    /* Bytes of input plus output past which the target may refuse, or 0. */
  size_t board_memory;     /* Bytes of input plus output past which a trial is left out, or 0. */
  bool misrounds_f16_ties; /* Its emulator takes them away from zero. */
  bool lacks_nans;         /* Its default is `--nan any`. */
  size_t thinning;         /* A slow row runs one case in this many. 0 runs them all. */
  size_t recording_thinning; /* If not 0, takes its place for recordings with fixed shapes. */
  size_t position;           /* Among the TOOLCHAIN rows; filled in for them. */
} toolchain;

#define TOOLCHAIN(name, ...) extern const toolchain toolchain_##name;
#define RECHECK TOOLCHAIN
#include "harness/toolchains.def"

/* The system's compiler and the generator's default target. */
extern const toolchain toolchain_native;

/* The same row, with more flags for the code under test. They override its own. */
toolchain toolchain_with_flags(const toolchain *row, const char *flags);

/* Skips the test, with the reason, unless a program can be built and run. */
void toolchain_require(const toolchain *tools);
/* The same, unless `compiler` is here with its C library. */
void toolchain_require_compiler(const toolchain *tools);

/* `arguments` name the sources and the output. Any warning is an error. */
outcome toolchain_compile(const toolchain *tools, const char *arguments);
/* Makes `program` from the code under test in `source`, and the sources or objects in `rest`. */
outcome toolchain_build(const toolchain *tools, const char *source, const char *rest,
                        const char *program);
/* The path of the source that implements driver/platform.h. */
const char *toolchain_platform(const toolchain *tools);

/* The commands that run `program`: one for each variant. */
words toolchain_commands(const toolchain *tools, const char *program);
/* Runs the first of them. */
outcome toolchain_run(const toolchain *tools, const char *program);

/* The rule that the flags of `spec` come to on this target. */
ref_nan toolchain_nan_rule(const toolchain *tools, const pool_case *spec);

/* Whether the row does so here: a CPU with AVX-512 needs no emulator. */
bool toolchain_misrounds_f16_ties(const toolchain *tools);

bool toolchain_fits(const toolchain *tools, const ref_pool *pool, ref_shape shape);
bool toolchain_can_try(const toolchain *tools, const ref_pool *pool, ref_shape shape);
size_t toolchain_thinning(const toolchain *tools);
/* Where a row starts among `count` cases, so that thinned rows take different ones. */
size_t toolchain_first_case(const toolchain *tools, size_t count);

#endif
