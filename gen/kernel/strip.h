/* Strips: covering a run of elements with vectors, tail included. */
#ifndef PG_STRIP_H
#define PG_STRIP_H

#include "kernel/builder.h"

/* One vector's share of a strip. */
typedef struct {
  const pg_expr *at;    /* Without masks, the last part steps back over the one before. */
  const pg_expr *count; /* Without masks, less than a vector only if the whole run is. */
  const pg_expr *slot;  /* Where it would be without stepping back: parts' slots never overlap. */
  bool is_whole;
} pg_part;

typedef struct {
  const char *hint;
  const pg_vector *vector;
  const pg_expr *length;
  int64_t group;    /* At most this many parts at a time. */
  bool whole_only;  /* For half the code, masks every vector or assumes one whole. */
  bool least_lanes; /* A scalable vector uses only the lanes that it is sure to have. */
  void (*emit)(void *context, const pg_part *parts, size_t count);
  void *context;
} pg_strip;

void pg_run_strip(pg_builder *b, const pg_strip *strip);

#endif
