/* Runs two generated layers, and asks the runtime which kernel suits this CPU. */
#include <stdio.h>

#include <poolgen.h>

#include "layers.h"

enum { SIDE = 16, CHANNELS = 16 };

int main(void) {
  static float image[SIDE * SIDE * CHANNELS], features[SIDE / 2 * SIDE / 2 * CHANNELS];
  float scores[CHANNELS];
  for (int i = 0; i < SIDE * SIDE * CHANNELS; i++) image[i] = (float)i;

  stem(image, features);
  if (head(features, scores, SIDE / 2, SIDE / 2) != 0) return 1;
  printf("scores: %g ... %g\n", scores[0], scores[CHANNELS - 1]);

  const poolgen_problem problem = {.op = POOLGEN_OP_MAX,
                                   .dtype = POOLGEN_F32,
                                   .layout = POOLGEN_NHWC,
                                   .n = 1,
                                   .c = CHANNELS,
                                   .h = SIDE,
                                   .w = SIDE,
                                   .kh = 3,
                                   .kw = 3,
                                   .sh = 2,
                                   .sw = 2,
                                   .dh = 1,
                                   .dw = 1,
                                   .pt = 1,
                                   .pl = 1,
                                   .pb = 1,
                                   .pr = 1};
  const poolgen_table *const tables[] = {&stem_table, &head_table};
  const poolgen_kernel *kernel = poolgen_select(tables, 2, &problem);
  if (!kernel) return 1;
  printf("the stem runs %s\n", kernel->name);
  return 0;
}
