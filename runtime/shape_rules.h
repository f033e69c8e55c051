/* When a shape has a result. Each rule is RULE(id, when, need, brief, why), in the language that C
 * and poolgen's rules have in common: the runtime compiles it, and the generator reads its text.
 * Only the generator has room for `why`. A rule relies on those before it not to overflow. */
#include <stddef.h>

#ifndef POOLGEN_SHAPE_RULES_H
#define POOLGEN_SHAPE_RULES_H

#define POOLGEN_NO_TAP "no tap is inside the input"
#define POOLGEN_BAD_PIXEL "out of range, or NCHW"
#define POOLGEN_BAD_ROW "out of range, or shorter than a row"

/* NOLINTBEGIN(bugprone-macro-parentheses): users read this text, so callers add any brackets. */

/* For each axis, unless it has bins. */
#define POOLGEN_AXIS_RULES(RULE, name, slides, ceil, input, output, extent, stride, before, after, \
                           gapless)                                                                \
  RULE("window-size", slides, input + before + after + ceil * (stride - 1) >= extent,              \
       "larger than the padded input", "the window exceeds the padded input in " name)             \
  RULE("empty-window", slides, before < extent, POOLGEN_NO_TAP,                                    \
       "the first window in " name " is empty: it holds only padding")                             \
  RULE("empty-window", after >= extent && slides, (output - 1) * stride < input + before,          \
       POOLGEN_NO_TAP, "the last window in " name " is empty: it holds only padding")              \
  RULE("empty-window", slides, gapless, POOLGEN_NO_TAP,                                            \
       "a window is empty: its dilated taps step over the whole " name)

/* For each tensor, which may have `most` elements. */
#define POOLGEN_TENSOR_RULES(RULE, name, may_be_large, most, n, outer, d, h, w, inner, pixel,      \
                             pitch)                                                                \
  RULE("pixel-pitch", 1, inner <= pixel, POOLGEN_BAD_PIXEL,                                        \
       "an " name " pixel has more channels than its pitch")                                       \
  RULE("row-pitch", pitch, w <= pitch / pixel, POOLGEN_BAD_ROW,                                    \
       "an " name " row is longer than its pitch")                                                 \
  RULE("size", pitch, n <= most / outer / d / h / pitch, "too large to address",                   \
       "the " name "'s padded rows are too large to address")                                      \
  RULE("size", !pitch && may_be_large, n <= most / outer / d / h / w / pixel,                      \
       "too large to address", "the " name " is too large to address")

/* For a global pool or bins, whose taps have no other limit. Even a sum in blocks would drift. */
#define POOLGEN_SUM_RULES(RULE, sums_floats, d, od, h, oh, w, ow)                                  \
  RULE("window", sums_floats,                                                                      \
       ((d - 1) / od + 1) * ((h - 1) / oh + 1) * ((w - 1) / ow + 1) <= 1073741824,                 \
       "too many taps", "a window has too many taps for a sum of floats")

/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether the dilated taps of some window step right over the input. Where they fall repeats after
 * `dilation` windows. */
static inline int poolgen_steps_over(ptrdiff_t input, ptrdiff_t output, ptrdiff_t stride,
                                     ptrdiff_t dilation, ptrdiff_t before) {
  for (ptrdiff_t o = 0; o < output && o < dilation && before > 0; o++, before -= stride) {
    if (dilation - 1 - (before - 1) % dilation >= input) return 1;
  }
  return 0;
}

#endif
