/* The generator's verdict on a fixed shape is that of the predicates emitted for an open one, and
 * of the general ones, and they name the same rules. */
#include "harness/property.h"
#include "harness/random_pool.h"
#include "runtime/routes.h"
#include "support/files.h"

#include <criterion/criterion.h>

enum { POOLS = 30, SHAPES = 8 };

static const char fussy_target[] =
    "return target { version = 1, name = 'fussy', rules = {\n"
    "  { id = 'memory', need = 'input_bytes + output_bytes <= 40000', why = 'too large' },\n"
    "  { id = 'rows', when = 'layout == nhwc', need = 'out_row % 7 != 3', why = 'unlucky' },\n"
    "  { id = 'edges', when = 'op == avg && divisor != kernel', need = '!clipped_w || ow > 2',\n"
    "    why = 'mostly border' },\n"
    "  { id = 'window', when = 'clamped || ceil', need = 'max(eh, taps / 2) - pt <= min(h, 5)',\n"
    "    why = 'too tall' },\n"
    "  { id = 'divisor', when = 'divisor == number', need = 'divisor_number > planes', why = 'low' "
    "},\n"
    "} }\n";

typedef struct {
  const char *command, *message;
  int status;
  bool is_rewritten;
} verdict;

/* The predicates then speak of another pool. */
static bool is_rewritten(outcome made) { return contains(made.out, "Rewritten for the target"); }

static verdict generators_verdict(const char *target, pool_case spec) {
  spec.open = "";
  const outcome made =
      poolgen(format("--target %s %s --unroll window", target, pool_case_flags(&spec)));
  return (verdict){made.command, made.err, made.status, is_rewritten(made)};
}

/* A line is "STATUS RULE"; tests/runtime/target/verdicts.h prints it. */
static void compare(verdict expected, const char *line) {
  cr_expect_eq(*line - '0', expected.status, "the predicates say '%s' to %s\n%s", line,
               expected.command, expected.message);
  if (expected.status == EXIT_DONE) return;
  cr_expect(contains(expected.message, format("(%s:", line + 2)),
            "the predicates blame '%s' for %s\n%s", line + 2, expected.command, expected.message);
}

static void check_agreement(const char *target) {
  rng source = property_source();
  const size_t pools = property_count(POOLS);
  verdict *expected = resized(NULL, pools * SHAPES, sizeof *expected);
  size_t count = 0, seen[EXIT_BAD_INPUT + 1] = {0};
  FILE *code = open_file("pools.c", "w"), *calls = open_file("calls.h", "w");
  fputs(poolgen_output(format("--target %s --general", target)), code);
  for (size_t i = 0; i < pools; i++) {
    const bool is_basic = i % 2;
    pool_case spec = is_basic ? random_case(&source) : random_any_case(&source);
    if (one_in(&source, 5)) pad_rows_at_random(&source, &spec);
    open_at_random(&source, &spec);
    const outcome made = poolgen(
        format("--target %s %s --unroll window --name pool%zu", target, pool_case_flags(&spec), i));
    if (is_rewritten(made)) continue;
    fputs(made.out, code);
    for (int k = 0; k < SHAPES; k++) {
      pool_case fixed = spec;
      fixed.shape = (k % 2 ? random_small_shape : random_valid_shape)(&source, &spec);
      const verdict found = generators_verdict(target, fixed);
      cr_assert_leq(found.status, EXIT_BAD_INPUT, "%s", found.command);
      if (found.is_rewritten) continue;
      if (made.status != EXIT_DONE) {
        cr_expect_neq(found.status, EXIT_DONE, "%s succeeds, but not %s", found.command,
                      describe(made));
        continue;
      }
      seen[found.status]++;
      expected[count++] = found;
      const ref_shape shape = fixed.shape;
      fprintf(calls, "{&pool%zu_table, %s, {%zu, %zu, %zu, %zu, %zu}, %d},\n", i,
              open_problem_initialiser(&spec.pool), shape.n, shape.c, shape.h, shape.w, shape.d,
              is_basic);
    }
  }
  close_file(code);
  close_file(calls);
  cr_assert(seen[EXIT_DONE] && seen[EXIT_TARGET_CANNOT] && seen[EXIT_BAD_INPUT],
            "a verdict never came up");

  output_of(toolchain_compile(&toolchain_native,
                              "-I. -Iruntime/include -x c tests/runtime/target/verdicts.h "
                              "runtime/problem.c runtime/select.c -o verdicts"));
  const outcome ran = run("./verdicts");
  const words lines = split(ran.out, "\n");
  cr_assert(ran.status == EXIT_DONE && lines.count == 2 * count, "%s", describe(ran));
  for (size_t i = 0; i < lines.count; i++) compare(expected[i / 2], lines.items[i]);
}

Test(random_verdicts, under_many_rules, .init = enter_scratch_with_runtime) {
  write_file("fussy.lua", fussy_target);
  check_agreement("./fussy.lua");
}

Test(random_verdicts, aie, .init = enter_scratch_with_runtime) { check_agreement("aie"); }
