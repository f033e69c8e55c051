/* A motion detector. Averaging a frame in blocks removes the sensor's noise, and the largest change
 * of any block says whether something has moved. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "motion.h"

enum { HEIGHT = 48, WIDTH = 64, BLOCK = 8, ROWS = HEIGHT / BLOCK, COLUMNS = WIDTH / BLOCK };
enum { FRAMES = 3, THRESHOLD = 20 };

/* Stands in for a camera: a flickering wall, and a lamp that moves in the last frame. */
static void capture(uint8_t *frame, int number) {
  const int lamp_x = number < FRAMES - 1 ? 8 : 40, lamp_y = 16, lamp_size = 16;
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      const int is_lamp =
          x >= lamp_x && x < lamp_x + lamp_size && y >= lamp_y && y < lamp_y + lamp_size;
      const int noise = (x + y + number) % 2 ? 30 : -30;
      frame[y * WIDTH + x] = (uint8_t)((is_lamp ? 200 : 50) + noise);
    }
  }
}

static void draw(const uint8_t *changes) {
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < COLUMNS; x++) putchar(changes[y * COLUMNS + x] > THRESHOLD ? '#' : '.');
    putchar('\n');
  }
}

int main(void) {
  static uint8_t frame[HEIGHT * WIDTH];
  uint8_t before[ROWS * COLUMNS], now[ROWS * COLUMNS], changes[ROWS * COLUMNS], change;
  capture(frame, 0);
  shrink(frame, before);
  for (int number = 1; number < FRAMES; number++) {
    capture(frame, number);
    shrink(frame, now);
    for (int i = 0; i < ROWS * COLUMNS; i++) changes[i] = (uint8_t)abs(now[i] - before[i]);
    strongest(changes, &change);
    printf("frame %d: %s, change %d\n", number, change > THRESHOLD ? "motion" : "still", change);
    if (change > THRESHOLD) draw(changes);
    memcpy(before, now, sizeof before);
  }
  return EXIT_SUCCESS;
}
