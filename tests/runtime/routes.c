#include "runtime/routes.h"

#include "kernels/random_pool.h"
#include "support/files.h"

#include <criterion/criterion.h>
#include <unistd.h>

static const char routes_file[] = "routes.c";

void enter_scratch_with_runtime(void) {
  enter_scratch_folder();
  cr_assert_eq(symlink(PROJECT_ROOT "/runtime", "runtime"), 0);
}

open_problem open_problem_of(const ref_pool *pool) {
  static const ptrdiff_t rules[] = {[REF_DIVISOR_VALID] = POOLGEN_DIVISOR_VALID,
                                    [REF_DIVISOR_PADDED] = POOLGEN_DIVISOR_PADDED,
                                    [REF_DIVISOR_KERNEL] = POOLGEN_DIVISOR_KERNEL};
  static const int types[] = {
      [REF_F32] = POOLGEN_F32, [REF_I8] = POOLGEN_I8, [REF_U8] = POOLGEN_U8};
  static const ref_window whole = {1, 1, 1, 0, 0};
  const ref_window y = pool->global ? whole : pool->y, x = pool->global ? whole : pool->x;
  const poolgen_problem problem = {
      .op = pool->op == REF_MAX ? POOLGEN_OP_MAX : POOLGEN_OP_AVG,
      .dtype = types[pool->dtype],
      .layout = pool->layout == REF_NCHW ? POOLGEN_NCHW : POOLGEN_NHWC,
      .ceil_mode = pool->ceil,
      .clamped = pool->clamp,
      .kh = y.size,
      .kw = x.size,
      .sh = y.stride,
      .sw = x.stride,
      .dh = y.dilation,
      .dw = x.dilation,
      .pt = y.pad_before,
      .pl = x.pad_before,
      .pb = y.pad_after,
      .pr = x.pad_after,
      .in_pitch = (ptrdiff_t)pool->in_pitch,
      .out_pitch = (ptrdiff_t)pool->out_pitch,
      .divisor = pool->divisor == REF_DIVISOR_NUMBER ? pool->divisor_number : rules[pool->divisor],
      .clamp_low = (float)pool->clamp_low,
      .clamp_high = (float)pool->clamp_high};
  return (open_problem){problem, pool->global, pool->padding};
}

/* Positional, as C++ has no designators before C++20. */
const char *open_problem_initialiser(const ref_pool *pool) {
  const poolgen_problem p = open_problem_of(pool).problem;
  return format(
      "{{%d, %d, %d, %d, %d, 0, 0, 0, 0, %td, %td, %td, %td, %td, %td, %td, %td, %td, %td,"
      " %td, %td, %td, %.8ef, %.8ef, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, %d, "
      "(ref_padding)%d}",
      p.op, p.dtype, p.layout, p.ceil_mode, p.clamped, p.kh, p.kw, p.sh, p.sw, p.dh, p.dw, p.pt,
      p.pl, p.pb, p.pr, p.in_pitch, p.out_pitch, p.divisor, p.clamp_low, p.clamp_high, pool->global,
      pool->padding);
}

batch routed_batch(const toolchain *tools) {
  batch group = batch_start(tools);
  toolchain *changed = resized(NULL, 1, sizeof *changed);
  *changed = *tools;
  changed->kernel_compiler =
      format("%s -O0 -Iruntime/include",
             tools->kernel_compiler ? tools->kernel_compiler : tools->compiler);
  group.tools = changed;
  return group;
}

void begin_routes(const char *includes) {
  write_file(routes_file, format("#include \"runtime/problem.c\"\n%s", includes));
}

kernel *add_route(batch *group, pool_case spec, const char *route_initialiser) {
  const char *name = format("route%zu", group->count), *type = element_type(spec.pool.dtype);
  const char *parameters = "", *sizes = "";
  for (const char *letter = layout_letters(spec.pool.layout); *letter; letter++) {
    if (is_open(&spec, *letter)) parameters = format("%s, size_t %c", parameters, *letter);
  }
  for (const char *letter = ALL_OPEN; *letter; letter++) {
    sizes = is_open(&spec, *letter) ? format("%s, %c", sizes, *letter)
                                    : format("%s, %zu", sizes, *dimension(&spec.shape, *letter));
  }
  const char *arguments = format("%s_way, problem_for(&%s_pool%s)", name, name, sizes);
  FILE *file = open_file(routes_file, "a");
  fprintf(file, "static const open_problem %s_pool = %s;\n", name,
          open_problem_initialiser(&spec.pool));
  fprintf(file, "static const route %s_way = %s;\n", name, route_initialiser);
  fprintf(file, "int %s_is_supported(%s) { return route_supports(%s); }\n", name, parameters + 2,
          arguments);
  fprintf(file, "int %s(const %s *in, %s *out%s) { return route_call(%s, in, out); }\n", name, type,
          type, parameters, arguments);
  close_file(file);
  kernel *subject = batch_adopt(group, routes_file, name, spec);
  subject->origin = format("%s by the route %s", subject->origin, route_initialiser);
  return subject;
}

void try_route(const batch *group, kernel *subject, rng *source) {
  const pool_case *spec = &subject->spec;
  if (toolchain_thinning(group->tools) == 1) {
    kernel_try_variety(subject, source);
    return;
  }
  kernel_try(subject, spec->shape, one_in(source, 2) ? PATTERN_LOWEST : PATTERN_HIGHEST, 0);
  kernel_try(subject, spec->shape, PATTERN_RANDOM, random_bits(source));
  kernel_try(subject, random_small_shape(source, spec), PATTERN_RANDOM, random_bits(source));
}
