/* What the fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include "import/layers.h"

/* Each target defines it. */
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts with the message, unless `holds`. */
PG_PRINTF(2) void require(bool holds, const char *format, ...);

/* Its canonical flags must give the pool again. */
void require_canonical_flags(pg_arena *arena, const pg_pool *pool);

/* Runs a reader of model files, and checks what becomes of its layers. Returns 0. */
int fuzz_model(pg_model_reader *read, const uint8_t *data, size_t size);

#endif
