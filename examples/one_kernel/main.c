/* Calls a generated kernel directly, and then through the runtime. */
#include <stdio.h>

#include <poolgen.h>

#include "pool.h"

int main(void) {
  float in[4][4];
  float out[2][2];
  for (int i = 0; i < 16; i++) in[i / 4][i % 4] = (float)i;

  if (pool(&in[0][0], &out[0][0], 4, 4) != 0) return 1;
  printf("directly: %g %g %g %g\n", out[0][0], out[0][1], out[1][0], out[1][1]);

  /* The same pool on the two middle rows. */
  const poolgen_problem problem = {.op = POOLGEN_OP_MAX,
                                   .dtype = POOLGEN_F32,
                                   .layout = POOLGEN_NCHW,
                                   .n = 1,
                                   .c = 1,
                                   .h = 2,
                                   .w = 4,
                                   .kh = 2,
                                   .kw = 2,
                                   .sh = 2,
                                   .sw = 2,
                                   .dh = 1,
                                   .dw = 1};
  const poolgen_table *const tables[] = {&pool_table};
  const poolgen_kernel *kernel = poolgen_select(tables, 1, &problem);
  if (!kernel) return 1;
  kernel->run(&problem, in[1], out, NULL);
  printf("by the runtime: %g %g\n", out[0][0], out[0][1]);
  return 0;
}
