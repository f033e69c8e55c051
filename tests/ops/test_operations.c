/* Each spelling of each built-in target does what docs/writing-targets.md says, when run alone. */
#include "base/words.h"
#include "harness/prebuilt.h"
#include "ops/driver/meanings.h"
#include "ops/probes.h"
#include "plan/find_target.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static pg_arena arena;

static const pg_target *load(const char *argument) {
  pg_targets targets = {0};
  pg_strings files = {0};
  pg_error error = {0};
  cr_assert(pg_find_targets(&arena, argument, PG_FOR_KERNELS, &targets, &files, &error), "%s",
            error.message);
  return targets.items[0];
}

/* Returns what is wrong in a report of the checker, or "". */
static const char *faults_in(outcome ran, size_t uses) {
  const words lines = split(ran.out, "\r\n");
  const char *faults = "";
  const char *attempt = "";
  size_t right = 0;
  for (size_t i = 0; i < lines.count; i++) {
    const char *line = lines.items[i];
    const char *verdict = strchr(line, ' ');
    if (!verdict) continue;
    if (starts_with(verdict, " try ")) attempt = line;
    if (starts_with(verdict, " pass ")) right += strtoul(verdict + strlen(" pass "), NULL, 10);
    if (starts_with(verdict, " fail "))
      faults = format("%s%s (after: %s)\n", faults, line, attempt);
  }
  if (right == uses) return faults;
  return format("%s%zu of %zu uses are right; the last was: %s\n%s\n", faults, right, uses, attempt,
                describe(ran));
}

/* Unoptimised, which is several times quicker. The kernels' tests optimise. */
static const char *faults_of(const toolchain *row, const pg_target *target) {
  toolchain_require(row);
  const size_t uses = write_probes("probes.c", row, target);
  const char *checker =
      prebuilt_objects(row, format("tests/ops/driver/checker.c tests/ops/driver/meanings.c "
                                   "tests/reference/elements.c %s",
                                   toolchain_platform(row)));
  output_of(toolchain_build(row, "-O0 probes.c", checker, "probes"));
  const char *faults = "";
  const words commands = toolchain_commands(row, "probes");
  for (size_t i = 0; i < commands.count; i++) {
    faults = format("%s%s", faults, faults_in(run(commands.items[i]), uses));
  }
  return faults;
}

static void check_operations(const toolchain *row) {
  const char *faults = faults_of(row, load(row->target));
  cr_expect_str_empty(faults, "%s", faults);
}

TestSuite(operations, .init = enter_scratch_folder);

#define TOOLCHAIN(name, ...)                                                                       \
  Test(operations, name) { check_operations(&toolchain_##name); }
#include "harness/toolchains.def"

Test(operations, aie) { check_operations(&toolchain_aie); }
Test(operations, aie2p) { check_operations(&toolchain_aie2p); }

/* Intrinsics and assembly are where compilers differ. */
Test(operations, sse4_nehalem) { check_operations(&toolchain_sse4_nehalem); }
Test(operations, avx2_clang) { check_operations(&toolchain_avx2_clang); }
Test(operations, avx512_clang) { check_operations(&toolchain_avx512_clang); }
Test(operations, avx512vbmi_clang) { check_operations(&toolchain_avx512vbmi_clang); }
Test(operations, neon_clang) { check_operations(&toolchain_neon_clang); }
Test(operations, neon_v7_clang) { check_operations(&toolchain_neon_v7_clang); }
Test(operations, sve_clang) { check_operations(&toolchain_sve_clang); }
Test(operations, cortex_m4_clang) { check_operations(&toolchain_cortex_m4_clang); }
Test(operations, cortex_m55_clang) { check_operations(&toolchain_cortex_m55_clang); }

Test(operations, are_tested_on_every_built_in_target) {
  pg_strings tested = {0};
#define TOOLCHAIN(name, ...) PG_PUSH(&arena, tested, toolchain_##name.target);
#include "harness/toolchains.def"
  const pg_strings targets = pg_built_in_targets(&arena);
  PG_EACH(target, targets) {
    /* A model has only the plain C of `scalar`. */
    cr_expect(load(*target)->is_model || pg_find(tested, *target) >= 0, "%s has no row", *target);
  }
}

Test(meanings, exist_for_every_operation) {
  for (size_t i = 0; i < PG_OPERATION_COUNT; i++) {
    cr_expect_not_null(find_meaning(pg_operations[i].name), "%s", pg_operations[i].name);
  }
}

/* Changes to the vector i8i16x16 of avx2, each of which the checker must pin on its operation. */
static const struct {
  const char *operation, *spelling;
} mistakes[] = {
    {"load_part", "ops.load"},
    {"store_part", "ops.store"},
    {"splat", "'_mm256_set1_epi8((char)$v)'"},
    {"max", "'_mm256_max_epu16($a, $b)'"},
    {"div", "ops.mul"},
    {"mul_round", "{ n = { [16] = '_mm256_mulhi_epi16($a, $b)' } }"},
    {"slide", "{ n = { [3] = '_mm256_alignr_epi8($b, $a, 6)' } }"},
    {"fold_low", "ops.odd"},
};

Test(meanings, expose_wrong_spellings, .init = enter_scratch_folder) {
  const char *changes = "";
  for (size_t i = 0; i < COUNT(mistakes); i++) {
    changes = format("%sspoil('%s', %s)\n", changes, mistakes[i].operation, mistakes[i].spelling);
  }
  write_file("wrong.lua",
             format("local wrong, ops = require 'targets.avx2', nil\n"
                    "for _, vector in ipairs(wrong.vectors) do\n"
                    "  if vector.name == 'i8i16x16' then ops = vector.ops end\n"
                    "end\n"
                    "wrong.vectors = {}\n"
                    "local function spoil(operation, spelling)\n"
                    "  table.insert(wrong.vectors, { name = 'bad_' .. operation,\n"
                    "    storage = 'i8', compute = 'i16', lanes = 16, c_type = '__m256i',\n"
                    "    ops = { load = ops.load, fold_high = operation == 'fold_low' and\n"
                    "      ops.odd or nil, [operation] = spelling } })\n"
                    "end\n"
                    "%sreturn wrong\n",
                    changes));
  const char *faults = faults_of(&toolchain_avx2, load("./wrong.lua"));
  for (size_t i = 0; i < COUNT(mistakes); i++) {
    cr_expect(contains(faults, format("bad_%s fail", mistakes[i].operation)),
              "%s is missed in:\n%s", mistakes[i].operation, faults);
  }
}
