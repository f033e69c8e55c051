/* Prints, for each call, the verdicts of its pool's table and of the general one: the exit status
 * that the generator would have, and the rule to blame. Fails if a pool's table takes another pool.
 */
#include "pools.c"
#include "runtime/target/problems.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const poolgen_table *table;
  open_problem pool;
  ref_shape shape;
} call;

static const call calls[] = {
#include "calls.h"
};

static void fail(const char *reason, size_t index) {
  fprintf(stderr, "call %zu: %s\n", index, reason);
  exit(EXIT_FAILURE);
}

/* Without the runtime's own checks. */
static bool any_row_accepts(const poolgen_table *table, const poolgen_problem *p) {
  const char *why;
  for (size_t i = 0; i < table->count; i++) {
    if (table->kernels[i].is_supported(p, &why)) return true;
  }
  return false;
}

static void print_verdict(const poolgen_table *table, const poolgen_problem *p, size_t index) {
  const bool accepts = any_row_accepts(table, p);
  if (accepts != (poolgen_select(&table, 1, p) != NULL)) fail("the runtime disagrees", index);
  poolgen_shape shape;
  if (accepts || !poolgen_output_shape(p, &shape, NULL)) {
    puts(accepts ? "0" : "2");
    return;
  }
  static const char *const ops[] = {"max", "avg"}, *const types[] = {"f32", "f16", "bf16",
                                                                     "i8",  "u8",  "i16"};
  char filter[32];
  snprintf(filter, sizeof filter, "%s_%s_%s", ops[p->op], types[p->dtype],
           p->layout ? "nhwc" : "nchw");
  poolgen_candidate first;
  if (!poolgen_list(&table, 1, p, table == &pool_general_table ? filter : NULL, &first, 1)) {
    fail("no candidate is listed", index);
  }
  printf("1 %.*s\n", (int)strcspn(first.why, ":"), first.why);
}

static void check_other_pools(const poolgen_table *table, poolgen_problem p, size_t index) {
  ptrdiff_t *const sizes[] = {&p.kh, &p.kw, &p.sh, &p.sw,       &p.dh,        &p.dw,     &p.pt,
                              &p.pl, &p.pb, &p.pr, &p.in_pitch, &p.out_pitch, &p.divisor};
  int *const choices[] = {&p.op, &p.dtype, &p.layout, &p.ceil_mode, &p.clamped};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes - (p.op == POOLGEN_OP_MAX); i++) {
    ++*sizes[i];
    if (any_row_accepts(table, &p)) fail("another size is accepted", index);
    --*sizes[i];
  }
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
    *choices[i] ^= 1;
    if (any_row_accepts(table, &p)) fail("another choice is accepted", index);
    *choices[i] ^= 1;
  }
  p.clamp_high++;
  if (p.clamped && any_row_accepts(table, &p)) fail("another clamp is accepted", index);
}

int main(void) {
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    const ref_shape shape = calls[i].shape;
    const poolgen_problem p = problem_for(&calls[i].pool, shape.n, shape.c, shape.h, shape.w);
    print_verdict(calls[i].table, &p, i);
    print_verdict(&pool_general_table, &p, i);
    check_other_pools(calls[i].table, p, i);
  }
  return 0;
}
