/* The host models catch the mistakes that they are there to catch, and pass what is right. */
#include "aie/generation.h"
#include "support/files.h"

#include <criterion/criterion.h>

static void start(const toolchain *tools) {
  enter_scratch_folder();
  toolchain_require(tools);
}

static void build(const toolchain *tools, const char *name) {
  output_of(toolchain_compile(tools, format("tests/aie/mistakes/%s.cpp -o try", name)));
}

/* A NULL complaint expects success. */
static void expect_outcome(outcome found, const char *complaint) {
  const bool is_expected = complaint ? found.status != EXIT_DONE && contains(found.err, complaint)
                                     : found.status == EXIT_DONE;
  cr_expect(is_expected, "expected %s from %s", complaint ? complaint : "success", describe(found));
}

static void expect_run(const char *arguments, const char *complaint) {
  expect_outcome(run(format("./try %s", arguments)), complaint);
}

static void expect_compile(const toolchain *tools, const char *expression, const char *complaint) {
  write_file("use.cpp", format("#include <aie_api/aie.hpp>\nusing aie::vector;\n"
                               "void use() { (void)%s; }\n",
                               expression));
  expect_outcome(toolchain_compile(tools, "-fsyntax-only use.cpp"), complaint);
}

static void check_types(generation engine) {
  const toolchain *tools = engine.model;
  const bool is_first = tools == &toolchain_aie_model;
  start(tools);
  expect_compile(tools, "vector<double, 4>()", "no vectors of that type");
  expect_compile(tools, "vector<uint16, 16>()", is_first ? "no vectors of that type" : NULL);
  expect_compile(tools, "vector<bfloat16, 16>()", is_first ? "no vectors of that type" : NULL);
  expect_compile(tools, "vector<int8, 8>()", "no vectors of that width");
  expect_compile(tools, "vector<float, 64>()", "no vectors of that width");
  expect_compile(tools, "aie::filter_even(vector<float, 4>())", "no vectors of that width");
  expect_compile(tools, "aie::max(vector<int8, 64>(), vector<int8, 64>())",
                 is_first ? "no arithmetic on bytes" : NULL);
  expect_compile(tools, "vector<int16, 32>().pack<uint8>()",
                 is_first ? NULL : "the sign of the source");
}

TEST_EACH_GENERATION(aie_model_rejects_types_and_widths, check_types)

static void check_alignment(generation engine) {
  static const char misaligned[] = "misaligned";
  const size_t widest = engine.model->alignment;
  start(engine.model);
  build(engine.model, "aie_api");
  expect_run("load16 16", NULL);
  expect_run("load16 8", misaligned);
  expect_run("load32 32", NULL);
  expect_run("load32 16", widest > 16 ? misaligned : NULL);
  expect_run(format("store64 %zu", widest), NULL);
  expect_run(format("store64 %zu", widest / 2), misaligned);
}

TEST_EACH_GENERATION(aie_model_traps_misalignment, check_alignment)

static void build_on_first_generation(const char *name) {
  start(&toolchain_aie_model);
  build(&toolchain_aie_model, name);
}

Test(aie_model, poisons_undefined_lanes) {
  build_on_first_generation("aie_api");
  expect_run("poison", NULL);
}

Test(aie_model, starts_rounding_down_without_saturation) {
  build_on_first_generation("aie_api");
  expect_run("modes", NULL);
  expect_run("bf16", NULL);
}

Test(aie_model, traps_modes_that_are_not_restored) {
  build_on_first_generation("aie_api");
  expect_run("leave_rounding", "rounding mode is not restored");
  expect_run("leave_saturation", "saturation mode is not restored");
}

Test(aie_model, traps_faulty_graphs) {
  build_on_first_generation("adf");
  expect_run("none", NULL);
  expect_run("no_source", "no source");
  expect_run("no_runtime", "no runtime ratio");
  expect_run("no_dimensions", "no dimensions");
  expect_run("unconnected", "not connected");
  expect_run("two_producers", "two producers");
  expect_run("unsized_window", "not connected as a window");
  expect_run("odd_size", "multiple of 16 bytes");
  expect_run("too_big", "do not fit");
  expect_run("unequal_sizes", "differ in size");
  expect_run("no_data", "no data");
  expect_run("short_data", "not of its size");
  expect_run("underrun", "outside a buffer");
}
