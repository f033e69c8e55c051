/* The harness catches each kind of faulty kernel, or its silence elsewhere would mean nothing. */
#include "harness/batch.h"
#include "support/files.h"

#include <criterion/criterion.h>

/* A change to a correct 1x1 maximum, which is a copy of `w` floats. */
typedef struct {
  const char *name;
  const char *before_copy, *after_copy, *supported;
  const char *report;               /* Part of it; NULL if there is none. */
  const char *report_with_canaries; /* Where they are all that protects against writes. */
} fault;

static const fault faults[] = {
    {"correct", "", "", "w > 0", NULL, NULL},
    {"reads_past_end", "", "(void)((const volatile float *)in)[w];", "w > 0", "crashed", NULL},
    {"reads_before_start", "", "(void)((const volatile float *)in)[-1];", "w > 0", "crashed", NULL},
    {"writes_past_end", "", "out[w] = 0;", "w > 0", "crashed", "outside the output"},
    {"writes_before_start", "", "out[-1] = 0;", "w > 0", "outside the output", NULL},
    {"writes_to_input", "", "*(float *)in = 1e9f;", "w > 0", "crashed", "to the input"},
    {"skips_an_output", "if (w > 1) w--;", "", "w > 0", "should be", NULL},
    {"is_slightly_off", "", "out[0] *= 1.000001f;", "w > 0", "should be", NULL},
    {"gives_nan", "", "out[0] = __builtin_nanf(\"\");", "w > 0", "should be", NULL},
    {"needs_alignment", "if (w % 8 == 0 && w && (size_t)in % 32) return 0;", "", "w > 0",
     "should be", NULL},
    {"writes_then_refuses", "if (!w) out[0] = 0;", "", "w > 0", "refused, but", NULL},
    {"accepts_no_result", "", "", "w + 1 > 0", "has no result", NULL},
    {"refuses_valid_shape", "", "", "w > 8", "refuses a valid", NULL},
    {"contradicts_itself", "if (w) return 1;", "", "w > 0", "is_supported says", NULL},
    {"has_a_warning", "int unused;", "", "w > 0", "unused", NULL},
};

static const char *report_of(const char *usual, const char *with_canaries, bool guards_output) {
  return !guards_output && with_canaries ? with_canaries : usual;
}

static void add_faulty(batch *group, const fault *flaw, bool guards_output) {
  const char *file = format("%s.c", flaw->name);
  write_file(file,
             format("#include <stddef.h>\n"
                    "int %s_is_supported(size_t w) { return %s; }\n"
                    "int %s(const float *in, float *out, size_t w) {\n"
                    "  %s\n"
                    "  if (w == 0) return 1;\n"
                    "  for (size_t x = 0; x < w; x++) out[x] = in[x];\n"
                    "  %s\n"
                    "  return 0;\n"
                    "}\n",
                    flaw->name, flaw->supported, flaw->name, flaw->before_copy, flaw->after_copy));
  kernel *subject = batch_adopt(group, file, flaw->name, pool_case_parse("--k 1 --shape 1x1x1x?"));
  kernel_try(subject, (ref_shape){1, 1, 1, 8, 0}, PATTERN_RANDOM, 1);
  kernel_try(subject, (ref_shape){1, 1, 1, 0, 0}, PATTERN_RANDOM, 1);
  subject->must_fail = report_of(flaw->report, flaw->report_with_canaries, guards_output);
}

/* A statement in a kernel that has one output. */
typedef struct {
  const char *name, *flags;
  pattern data;
  const char *statement, *report, *report_with_canaries;
} wrong_result;

#define PAIR " --shape 1x1x1x2 --k 1x2"
#define INDEXED "--indices plane --dtype i8" PAIR
#define FIRST_MAX "*indices = in[1] > in[0]; *out = in[*indices];"

static const wrong_result wrong_results[] = {
    {"finds_the_index", INDEXED, PATTERN_TIES, FIRST_MAX, NULL, NULL},
    {"takes_the_last_of_equals", INDEXED, PATTERN_LOWEST, "*indices = 1; *out = *in;", "indices[0]",
     NULL},
    {"writes_half_an_index", INDEXED, PATTERN_LOWEST,
     "__builtin_memset(indices, 0, 4); *out = *in;", "indices[0]", NULL},
    {"writes_past_indices", INDEXED, PATTERN_TIES, FIRST_MAX "indices[1] = 0;", "crashed",
     "outside the indices"},
    {"drops_a_nan", "--nan propagate" PAIR, PATTERN_SPECIAL,
     "*out = in[1] > in[0] ? in[1] : in[0];", "should be", NULL},
    {"may_drop_a_nan", "--nan any" PAIR, PATTERN_SPECIAL, "*out = in[1] > in[0] ? in[1] : in[0];",
     NULL, NULL},
    {"uses_a_reciprocal", "--op avg --divisor 3" PAIR, PATTERN_FINE,
     "*out = (in[0] + in[1]) * (1.0f / 3);", NULL, NULL},
    {"uses_a_rough_one", "--op avg --divisor 3" PAIR, PATTERN_RANDOM,
     "*out = (in[0] + in[1]) * 0.333333f;", "should be", NULL},
    {"rounds_ties_up", "--op avg --dtype bf16" PAIR, PATTERN_TIES,
     "*out = (uint16_t)((in[0] + in[1] + 1) / 2);", "should be", NULL},
};

static void add_wrong_result(batch *group, const wrong_result *flaw, bool guards_output) {
  enum { SEEDS = 32 };
  const pool_case spec = pool_case_parse(flaw->flags);
  const char *file = format("%s.c", flaw->name), *type = element_type(spec.pool.dtype);
  write_file(file, format("#include <stdint.h>\n"
                          "int %s_is_supported(void) { return 1; }\n"
                          "void %s(const %s *in, %s *out%s) { %s }\n",
                          flaw->name, flaw->name, type, type,
                          spec.pool.indices ? ", int64_t *indices" : "", flaw->statement));
  kernel *subject = batch_adopt(group, file, flaw->name, spec);
  for (uint32_t seed = 0; seed < SEEDS; seed++) kernel_try(subject, spec.shape, flaw->data, seed);
  subject->must_fail = report_of(flaw->report, flaw->report_with_canaries, guards_output);
}

static void check_faults(const toolchain *tools, bool guards_output) {
  batch group = batch_start(tools);
  for (size_t i = 0; i < COUNT(faults); i++) add_faulty(&group, &faults[i], guards_output);
  for (size_t i = 0; i < COUNT(wrong_results); i++)
    add_wrong_result(&group, &wrong_results[i], guards_output);
  batch_verify(&group);
}

TestSuite(harness, .init = enter_scratch_folder);

Test(harness, catches_faults_natively) { check_faults(&toolchain_native, true); }
Test(harness, catches_faults_under_qemu) { check_faults(&toolchain_neon, true); }
Test(harness, catches_faults_on_cortex_m4) { check_faults(&toolchain_cortex_m4, true); }
Test(harness, catches_faults_on_cortex_m55) { check_faults(&toolchain_cortex_m55, true); }
Test(harness, catches_faults_on_hexagon) { check_faults(&toolchain_hvx, true); }
Test(harness, catches_faults_on_wasm) { check_faults(&toolchain_wasm, false); }

Test(harness, catches_faults_under_bochs) {
  toolchain tools = toolchain_avx512;
  tools.emulator = "tests/harness/machines/bochs/run.sh corei7_skylake_x";
  check_faults(&tools, true);
}
