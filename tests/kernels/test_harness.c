/* The harness catches each kind of faulty kernel, or its silence elsewhere would mean nothing. */
#include "kernels/batch.h"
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

static void add_faulty(batch *group, const fault *flaw) {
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
}

static void check_faults(const toolchain *tools, bool guards_output) {
  batch group = batch_start(tools);
  for (size_t i = 0; i < COUNT(faults); i++) add_faulty(&group, &faults[i]);
  batch_run(&group);
  for (size_t i = 0; i < COUNT(faults); i++) {
    const char *expected = faults[i].report;
    if (!guards_output && faults[i].report_with_canaries) expected = faults[i].report_with_canaries;
    const char *found = group.kernels[i]->failure;
    cr_expect(expected ? found && contains(found, expected) : !found, "%s: %s", faults[i].name,
              found ? found : "not caught");
  }
}

TestSuite(harness, .init = enter_scratch_folder);

Test(harness, catches_faults_natively) { check_faults(&toolchain_native, true); }
Test(harness, catches_faults_under_qemu) { check_faults(&toolchain_neon, true); }
Test(harness, catches_faults_on_cortex_m4) { check_faults(&toolchain_cortex_m4, true); }
Test(harness, catches_faults_on_cortex_m55) { check_faults(&toolchain_cortex_m55, true); }
Test(harness, catches_faults_on_wasm) { check_faults(&toolchain_wasm, false); }

Test(harness, catches_faults_under_bochs) {
  toolchain tools = toolchain_avx512;
  tools.emulator = "tests/kernels/machines/bochs/run.sh";
  check_faults(&tools, true);
}
