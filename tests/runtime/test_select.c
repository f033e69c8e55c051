/* The runtime's choice among rows of the user's own, and its list of them. */
#include <criterion/criterion.h>
#include <poolgen.h>

static poolgen_problem of_width(ptrdiff_t w) {
  return (poolgen_problem){
      .n = 1, .c = 1, .h = 1, .w = w, .kh = 1, .kw = 1, .sh = 1, .sw = 1, .dh = 1, .dw = 1};
}

static int wide_only(const poolgen_problem *problem, const char **why) {
  cr_assert_gt(problem->w, 0, "a predicate saw an invalid problem");
  *why = "width: too narrow";
  return problem->w >= 8;
}

static int never(const poolgen_problem *problem, const char **why) {
  (void)problem;
  (void)why;
  return 0;
}

static uint64_t slow(const poolgen_problem *problem) { return (uint64_t)problem->w * 8; }
static uint64_t fast(const poolgen_problem *problem) { return (uint64_t)problem->w; }

static const poolgen_kernel plain[] = {{.name = "unrated"},
                                       {.name = "unrated_twin"},
                                       {.name = "scalar", .estimate = slow},
                                       {.name = "scalar_twin", .estimate = slow}};
static const poolgen_kernel fussy[] = {
    {.name = "vector", .is_supported = wide_only, .estimate = fast},
    {.is_supported = never, .estimate = fast}};
static const poolgen_table first = POOLGEN_TABLE(plain), second = POOLGEN_TABLE(fussy);
static const poolgen_table *const tables[] = {&first, &second};

static const poolgen_kernel *choice(ptrdiff_t w, const char *filter) {
  const poolgen_problem problem = of_width(w);
  return poolgen_select_named(tables, 2, &problem, filter);
}

Test(select, takes_the_first_of_the_cheapest_that_support_the_problem) {
  const poolgen_problem problem = of_width(8);
  cr_expect_eq(poolgen_select(tables, 2, &problem), &fussy[0]);
  cr_expect_eq(choice(7, NULL), &plain[2]);
  cr_expect_null(poolgen_select(NULL, 0, &problem));
}

Test(select, filters_by_any_part_of_the_name) {
  cr_expect_eq(choice(8, ""), &fussy[0]);
  cr_expect_eq(choice(8, "twin"), &plain[3]);
  cr_expect_eq(choice(8, "ala"), &plain[2]);
  cr_expect_null(choice(8, "vectors"));
  cr_expect_null(choice(7, "vector"));
}

Test(select, falls_back_on_the_first_row_without_an_estimate) {
  cr_expect_eq(choice(8, "unrated"), &plain[0]);
}

Test(select, refuses_an_invalid_problem_before_any_predicate) {
  const poolgen_problem problem = of_width(0);
  poolgen_candidate list[6];
  cr_expect_null(choice(0, NULL));
  cr_assert_eq(poolgen_list(tables, 2, &problem, NULL, list, 6), 6);
  for (size_t i = 0; i < 6; i++) cr_expect_str_eq(list[i].why, "shape: out of range");
}

Test(select, lists_estimates_and_reasons) {
  const poolgen_problem problem = of_width(7);
  poolgen_candidate list[6];
  cr_assert_eq(poolgen_list(tables, 2, &problem, NULL, list, 6), 6);
  cr_expect(!list[0].why && list[0].estimate == POOLGEN_NO_ESTIMATE);
  cr_expect(list[2].kernel == &plain[2] && !list[2].why && list[2].estimate == 56);
  cr_expect(list[4].table == &second && list[4].estimate == POOLGEN_NO_ESTIMATE);
  cr_expect_str_eq(list[4].why, "width: too narrow");
  cr_expect_str_eq(list[5].why, "predicate: no reason given");
}

Test(select, lists_no_more_than_fits) {
  const poolgen_problem problem = of_width(7);
  poolgen_candidate list[2] = {0};
  cr_expect_eq(poolgen_list(tables, 2, &problem, NULL, NULL, 0), 6);
  cr_expect_eq(poolgen_list(tables, 2, &problem, "twin", list, 1), 2);
  cr_expect(list[0].kernel == &plain[1] && !list[1].kernel);
}

Test(select, passes_over_a_table_of_other_sizes) {
  const poolgen_table sized = POOLGEN_SIZED_TABLE(plain, 1, 0, 8, 1, 0), *const only = &sized;
  const poolgen_problem same = of_width(8), other = of_width(9);
  cr_expect_eq(poolgen_select(&only, 1, &same), &plain[2]);
  cr_expect_null(poolgen_select(&only, 1, &other));
}

Test(select, never_reads_a_table_of_another_version) {
  const poolgen_table foreign = {.abi = POOLGEN_TABLE_ABI + 1, .count = 1}, *const only = &foreign;
  const poolgen_problem problem = of_width(8);
  poolgen_candidate listed;
  cr_expect_null(poolgen_select(&only, 1, &problem));
  cr_assert_eq(poolgen_list(&only, 1, &problem, NULL, &listed, 1), 1);
  cr_expect(listed.table == &foreign && !listed.kernel && listed.why);
}
