#include "harness/toolchain.h"

#include "harness/prebuilt.h"
#include "harness/property.h"
#include "support/files.h"
#include "support/skip.h"

#include <criterion/criterion.h>

enum {
#define TOOLCHAIN(name, ...) POSITION_##name,
#include "harness/toolchains.def"
};

#define TOOLCHAIN(name, ...)                                                                       \
  const toolchain toolchain_##name = {.position = POSITION_##name, __VA_ARGS__};
#define RECHECK(name, ...) const toolchain toolchain_##name = {__VA_ARGS__};
#include "harness/toolchains.def"

const toolchain toolchain_native = {.target = "native", .compiler = "cc -std=c99 -O0"};

toolchain toolchain_with_flags(const toolchain *row, const char *flags) {
  const words command = split(row->kernel_compiler ? row->kernel_compiler : row->compiler, " ");
  const char *compiler = "";
  for (size_t i = 0; i < command.count; i++) {
    const bool is_replaced = starts_with(command.items[i], "-std=") && contains(flags, "-std=");
    if (!is_replaced) compiler = format("%s%s ", compiler, command.items[i]);
  }
  toolchain tools = *row;
  tools.kernel_compiler = format("%s%s", compiler, flags);
  return tools;
}

static outcome compile_with(const char *compiler, const char *arguments) {
  return run(format("%s -Wall -Wextra -Wconversion -Werror -Itests %s", compiler, arguments));
}

outcome toolchain_compile(const toolchain *tools, const char *arguments) {
  return compile_with(tools->compiler, arguments);
}

outcome toolchain_build(const toolchain *tools, const char *source, const char *rest,
                        const char *program) {
  if (tools->kernel_compiler) {
    const outcome built =
        compile_with(tools->kernel_compiler, format("-c %s -o %s.o", source, program));
    if (built.status != EXIT_DONE) return built;
    source = format("%s.o", program);
  }
  const char *startup = tools->startup ? prebuilt_objects(tools, tools->startup) : "";
  const char *libraries = contains(tools->compiler, "-nostdlib ") ? "" : "-lm";
  return toolchain_compile(tools,
                           format("%s %s %s -o %s %s", source, rest, startup, program, libraries));
}

const char *toolchain_platform(const toolchain *tools) {
  return format("tests/harness/driver/platform_%s.c", tools->platform ? tools->platform : "posix");
}

words toolchain_commands(const toolchain *tools, const char *program) {
  const char *emulator = tools->emulator ? tools->emulator : "";
  words commands = {0};
  const words variants = split(tools->variants ? tools->variants : "", " ");
  for (size_t i = 0; i < variants.count; i++) {
    words_add(&commands, format("%s%s ./%s", emulator, variants.items[i], program));
  }
  if (!commands.items) words_add(&commands, format("%s ./%s", emulator, program));
  return commands;
}

outcome toolchain_run(const toolchain *tools, const char *program) {
  return run(toolchain_commands(tools, program).items[0]);
}

bool toolchain_misrounds_f16_ties(const toolchain *tools) {
  if (!tools->misrounds_f16_ties) return false;
  const char *feature = contains(tools->emulator, "vbmi") ? "avx512vbmi" : "avx512vl";
  return run(format("grep -qsw %s /proc/cpuinfo", feature)).status != EXIT_DONE;
}

static void skip_unless_built(outcome built) {
  if (built.status != EXIT_DONE) skip_test(format("`%s` fails: %.200s", built.command, built.err));
}

void toolchain_require_compiler(const toolchain *tools) {
  write_file("library.c", "#include <stdio.h>\n");
  skip_unless_built(toolchain_compile(tools, "-c library.c"));
}

void toolchain_require(const toolchain *tools) {
  const char *condition = tools->condition ? tools->condition : "1";
  write_file("probe.c", format("int main(void) { return %s ? 0 : 1; }\n", condition));
  skip_unless_built(toolchain_build(tools, "probe.c", "", "probe"));
  const outcome ran = toolchain_run(tools, "probe");
  /* A script that stands for an emulator says what it lacks. */
  if (ran.status == EXIT_NOT_FOUND && *ran.err) skip_test(ran.err);
  if (tools->condition && ran.status == 1) skip_test(format("%s is false here", condition));
  output_of(ran);
}

static size_t stored_elements(ref_layout layout, ref_shape shape, size_t pitch,
                              size_t pixel_pitch) {
  if (pixel_pitch) shape.c = pixel_pitch;
  return pitch ? ref_element_count(shape) / ref_row_length(layout, shape) * pitch
               : ref_element_count(shape);
}

static bool is_within(size_t bytes, const ref_pool *pool, ref_shape shape) {
  ref_shape result;
  shape.n += !shape.n; /* An empty batch is judged as one image. */
  if (!bytes || !ref_output_shape(pool, shape, &result)) return true;
  const size_t element = ref_element_size(pool->dtype);
  const size_t per_output = element + (pool->indices ? sizeof(int64_t) : 0);
  return (stored_elements(pool->layout, shape, pool->in_pitch, pool->in_pixel_pitch) * element) +
             (stored_elements(pool->layout, result, pool->out_pitch, pool->out_pixel_pitch) *
              per_output) <=
         bytes;
}

ref_nan toolchain_nan_rule(const toolchain *tools, const pool_case *spec) {
  const bool is_default =
      spec->pool.nan == REF_NAN_PROPAGATE && !spec->states_nan && spec->like != LIKE_PYTORCH;
  return tools->lacks_nans && is_default ? REF_NAN_ANY : spec->pool.nan;
}

bool toolchain_fits(const toolchain *tools, const ref_pool *pool, ref_shape shape) {
  return is_within(tools->tensor_memory, pool, shape);
}

bool toolchain_can_try(const toolchain *tools, const ref_pool *pool, ref_shape shape) {
  return is_within(tools->board_memory, pool, shape);
}

size_t toolchain_thinning(const toolchain *tools) {
  return tools->thinning && !property_is_thorough() ? tools->thinning : 1;
}

size_t toolchain_first_case(const toolchain *tools, size_t count) {
  return tools->position % count;
}
