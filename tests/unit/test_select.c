/* The runtime's choice among hand-made tables. */
#include <criterion/criterion.h>
#include <poolgen.h>

static int any_width(const poolgen_problem *problem, const char **why) {
  *why = "no width";
  return problem->w > 0;
}

static int wide_only(const poolgen_problem *problem, const char **why) {
  *why = "too narrow";
  return problem->w >= 8;
}

static uint64_t slow(const poolgen_problem *problem) { return (uint64_t)problem->w * 8; }
static uint64_t fast(const poolgen_problem *problem) { return (uint64_t)problem->w; }

Test(select, takes_the_cheapest_kernel_that_supports_the_problem) {
  const poolgen_kernel general[] = {{"general", any_width, slow, NULL},
                                    {"twin", any_width, slow, NULL}};
  const poolgen_kernel vector[] = {{"vector", wide_only, fast, NULL}};
  const poolgen_table first = POOLGEN_TABLE(general), second = POOLGEN_TABLE(vector);
  const poolgen_table *const tables[] = {&first, &second};
  cr_expect_eq(poolgen_select(tables, 2,
                              &(poolgen_problem){.n = 1,
                                                 .c = 1,
                                                 .h = 1,
                                                 .w = 8,
                                                 .kh = 1,
                                                 .kw = 1,
                                                 .sh = 1,
                                                 .sw = 1,
                                                 .dh = 1,
                                                 .dw = 1}),
               &vector[0]);
  cr_expect_eq(poolgen_select(tables, 2,
                              &(poolgen_problem){.n = 1,
                                                 .c = 1,
                                                 .h = 1,
                                                 .w = 7,
                                                 .kh = 1,
                                                 .kw = 1,
                                                 .sh = 1,
                                                 .sw = 1,
                                                 .dh = 1,
                                                 .dw = 1}),
               &general[0]);
  cr_expect_null(poolgen_select(
      tables, 2,
      &(poolgen_problem){
          .n = 1, .c = 1, .h = 1, .w = 0, .kh = 1, .kw = 1, .sh = 1, .sw = 1, .dh = 1, .dw = 1}));
}
