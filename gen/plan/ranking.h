/* A finished plan's candidates in order of their estimates, for people to read and for tuning. */
#ifndef PG_RANKING_H
#define PG_RANKING_H

#include "plan/choose.h"

typedef struct {
  const pg_candidate *candidate;
  pg_cost cost;
  const pg_refusal *excluded_by; /* If set, there is no cost. */
  bool is_chosen;
} pg_ranked;
typedef PG_LIST(pg_ranked) pg_ranking;

/* Sets the samples of the open dimensions to a roomy shape. */
void pg_assume_usual_shape(const pg_geometry *geometry);

/* The cheapest come first and the excluded last. Open dimensions take their samples. */
pg_ranking pg_rank_candidates(pg_arena *arena, const pg_plan *plan);

#endif
