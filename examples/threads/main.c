/* Shares one large layer between OpenMP's threads. Any thread pool works the same way. */
#include <stdio.h>

#include "stem.h"

enum { SIDE = 112, CHANNELS = 64, PARTS = 8 };

static float in[SIDE][SIDE][CHANNELS];
static float out[SIDE / 2][SIDE / 2][CHANNELS];

int main(void) {
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      for (int c = 0; c < CHANNELS; c++) in[y][x][c] = (float)(y + x);
    }
  }

  /* The parts write no common byte, so they need no lock and no order. */
#pragma omp parallel for
  for (size_t part = 0; part < PARTS; part++) stem_part(&in[0][0][0], &out[0][0][0], part, PARTS);

  printf("down the diagonal:");
  for (int i = 0; i < SIDE / 2; i += SIDE / 2 / PARTS) printf(" %g", out[i][i][0]);
  printf("\n");
  return 0;
}
