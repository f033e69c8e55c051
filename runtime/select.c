#include "poolgen.h"

static int is_kept(const poolgen_kernel *kernel, const char *filter) {
  if (!filter || !*filter) return 1;
  for (const char *start = kernel->name; start && *start; start++) {
    size_t same = 0;
    while (filter[same] && start[same] == filter[same]) same++;
    if (!filter[same]) return 1;
  }
  return 0;
}

static int has_other_sizes(const poolgen_table *t, const poolgen_problem *p) {
  return (t->c && t->c != p->c) || (t->h && t->h != p->h) || (t->w && t->w != p->w) ||
         (t->kh && t->kh != p->kh) || (t->kw && t->kw != p->kw);
}

static const char *fault_of(const poolgen_problem *problem) {
  const char *fault = NULL;
  poolgen_shape output;
  poolgen_output_shape(problem, &output, &fault);
  return fault;
}

static const char *refusal_of(const poolgen_kernel *kernel, const poolgen_problem *problem) {
  const char *why = NULL;
  if (!kernel->is_supported || kernel->is_supported(problem, &why)) return NULL;
  return why ? why : "predicate: no reason given";
}

static uint64_t estimate_of(const poolgen_kernel *kernel, const poolgen_problem *problem) {
  return kernel->estimate ? kernel->estimate(problem) : POOLGEN_NO_ESTIMATE;
}

const poolgen_kernel *poolgen_select_named(const poolgen_table *const *tables, size_t table_count,
                                           const poolgen_problem *problem, const char *filter) {
  const int is_valid = !fault_of(problem);
  const poolgen_kernel *best = NULL;
  uint64_t best_estimate = 0;
  for (size_t t = 0; is_valid && t < table_count; t++) {
    if (tables[t]->abi != POOLGEN_TABLE_ABI || has_other_sizes(tables[t], problem)) continue;
    for (size_t k = 0; k < tables[t]->count; k++) {
      const poolgen_kernel *kernel = &tables[t]->kernels[k];
      /* Most predicates refuse sooner than a name can be searched. */
      if (refusal_of(kernel, problem) || !is_kept(kernel, filter)) continue;
      const uint64_t estimate = estimate_of(kernel, problem);
      if (best && estimate >= best_estimate) continue;
      best = kernel;
      best_estimate = estimate;
    }
  }
  return best;
}

const poolgen_kernel *poolgen_select(const poolgen_table *const *tables, size_t table_count,
                                     const poolgen_problem *problem) {
  return poolgen_select_named(tables, table_count, problem, NULL);
}

size_t poolgen_list(const poolgen_table *const *tables, size_t table_count,
                    const poolgen_problem *problem, const char *filter,
                    poolgen_candidate *candidates, size_t capacity) {
  const char *fault = fault_of(problem);
  size_t count = 0;
  for (size_t t = 0; t < table_count; t++) {
    const poolgen_table *table = tables[t];
    if (table->abi != POOLGEN_TABLE_ABI) {
      const char *why = "abi: the table is of another version";
      if (count < capacity)
        candidates[count] = (poolgen_candidate){table, NULL, why, POOLGEN_NO_ESTIMATE};
      count++;
      continue;
    }
    for (size_t k = 0; k < table->count; k++) {
      const poolgen_kernel *kernel = &table->kernels[k];
      if (!is_kept(kernel, filter) || count++ >= capacity) continue;
      const char *why = fault ? fault : refusal_of(kernel, problem);
      const uint64_t estimate = why ? POOLGEN_NO_ESTIMATE : estimate_of(kernel, problem);
      candidates[count - 1] = (poolgen_candidate){table, kernel, why, estimate};
    }
  }
  return count;
}

void poolgen_run_part(const poolgen_kernel *kernel, const poolgen_problem *problem, const void *in,
                      void *out, int64_t *indices, size_t part, size_t parts) {
  if (kernel->run_part) {
    kernel->run_part(problem, in, out, indices, part, parts);
  } else if (part == 0 && parts > 0) {
    kernel->run(problem, in, out, indices);
  }
}
