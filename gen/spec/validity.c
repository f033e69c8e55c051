#include "spec/validity.h"

#include <shape_rules.h>

#include "base/limits.h"

_Static_assert(PG_MAX_DIVISOR == 1073741824, "the rule `window` has another limit");

/* Parts of rules, in the fields' own names. With 64 bits, small shapes are spared the divisions. */
#define MAY_BE_LARGE (known(c * d * h * w) || max_bytes <= 2147483647 || n + c + d + h + w > 16384)
#define MAY_GROW (pf + pk >= ed || pt + pb >= eh || pl + pr >= ew || binned || out_pixel_pitch)
#define SUMS_FLOATS op != max && (dtype == f32 || dtype == f16 || dtype == bf16)

#define AS_TEXT(id, when, need, brief, why) {id, #when, #need, why},

/* clang-format off */
static const pg_rule rules[] = {
  POOLGEN_AXIS_RULES(AS_TEXT, "depth", !adaptive, ceil, d, od, ed, sd, pf, pk, gapless_d)
  POOLGEN_AXIS_RULES(AS_TEXT, "height", !adaptive, ceil, h, oh, eh, sh, pt, pb, gapless_h)
  POOLGEN_AXIS_RULES(AS_TEXT, "width", !adaptive, ceil, w, ow, ew, sw, pl, pr, gapless_w)
  POOLGEN_TENSOR_RULES(AS_TEXT, "input", (MAY_BE_LARGE || in_pixel_pitch),
                       max_bytes / element_bytes, n, outer, d, h, w, inner, in_pixel, in_pitch)
  POOLGEN_TENSOR_RULES(AS_TEXT, "output", indices == none && MAY_GROW,
                       max_bytes / element_bytes, n, outer, od, oh, ow, inner, out_pixel, out_pitch)
  POOLGEN_TENSOR_RULES(AS_TEXT, "index tensor", (MAY_BE_LARGE || MAY_GROW), max_bytes / 8,
                       (indices != none) * n, outer, od, oh, ow, inner, out_pixel, out_pitch)
  POOLGEN_SUM_RULES(AS_TEXT, (global || adaptive) && SUMS_FLOATS, d, od, h, oh, w, ow)
};
/* clang-format on */

pg_verdict pg_validity_of(pg_arena *arena, const pg_scope *scope) {
  pg_verdict verdict = {0};
  pg_apply_safe_rules(arena, (pg_rules){(pg_rule *)rules, PG_COUNT(rules)}, scope, &verdict);
  return verdict;
}
