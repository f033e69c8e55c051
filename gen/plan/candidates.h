/* Candidates: every way in which the templates and a target's vectors can compute a pool. */
#ifndef PG_CANDIDATES_H
#define PG_CANDIDATES_H

#include "estimate/cost.h"
#include "script/templates.h"

typedef struct {
  const char *name; /* TARGET_TEMPLATE[_VARIANT]_VECTOR */
  pg_recipe recipe;
  size_t variant;
  bool is_last_resort;
  pg_verdict verdict;    /* Of its rules, with any refusal by the builder. */
  pg_kernel *kernel;     /* NULL unless it was built and not refused. */
  pg_arena arena;        /* Holds the kernel. */
  pg_cost cost;          /* For a fixed shape, once the choice is made. */
  double cycles_to_beat; /* For its kernel. */
  bool is_hopeless;      /* It was not built, and its cost is a lower bound on its cycles. */
} pg_candidate;
typedef PG_LIST(pg_candidate) pg_candidates;

/* Lists the candidates that the pool's --kernel keeps, including those that rules refuse. */
bool pg_list_candidates(pg_arena *arena, const pg_library *library, const pg_geometry *geometry,
                        const pg_target *target, pg_candidates *candidates, pg_error *error);

/* Builds the kernel within `code_bytes`, or adds a refusal, which lives in `arena`. */
bool pg_build_candidate(pg_arena *arena, const pg_library *library, pg_candidate *candidate,
                        double code_bytes, bool flatten, pg_error *error);

void pg_discard_kernel(pg_candidate *candidate);

#endif
