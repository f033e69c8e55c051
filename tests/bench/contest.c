#include "contest.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support.h"
#include "tensors.h"

enum {
  PAGE = 4096,
  HUGE_PAGE = 2 << 20,
  /* XNNPACK and the streaming limit work in whole vectors. Half a page also keeps stores from
   * aliasing the loads at the same offset. */
  SLACK = PAGE / 2,
};

const char *family_name(family f) {
  static const char *const names[FAMILY_COUNT] = {
      [POOLGEN] = "poolgen", [XNNPACK] = "xnnpack", [ONEDNN] = "onednn",
      [LOOP] = "loop",       [LIMIT] = "limit",
  };
  return names[f];
}

void contest_open(contest *c, const layer *l) {
  const size_t out_offset = round_up(layer_input_bytes(l), PAGE) + SLACK;
  const size_t bytes = round_up(out_offset + layer_output_bytes(l) + SLACK, HUGE_PAGE);
  char *memory = aligned_alloc(HUGE_PAGE, bytes);
  if (!memory) die(EXIT_FAILURE, "out of memory for %s", l->name);
  /* Huge pages make cache conflicts the same from run to run. A refusal only adds noise. */
  madvise(memory, bytes, MADV_HUGEPAGE);
  fill_with_noise(l->pool.dtype, memory, out_offset);
  *c = (contest){.layer = *l, .in = memory, .out = memory + out_offset};
}

contender *contest_add(contest *c, family f, const char *variant, kernel_function *run) {
  if (c->count == MAX_CONTENDERS) die(EXIT_FAILURE, "more than %d contenders", MAX_CONTENDERS);
  contender *added = &c->contenders[c->count++];
  *added = (contender){.family = f, .run = run, .argument = c->in, .meaning = c->layer.pool};
  snprintf(added->variant, sizeof added->variant, "%s", variant);
  return added;
}

contender *contest_add_with_state(contest *c, family f, const char *variant, kernel_function *run,
                                  void *state, void (*release)(void *)) {
  contender *added = contest_add(c, f, variant, run);
  added->argument = added->state = state;
  added->release = release;
  return added;
}

void contest_close(contest *c) {
  for (size_t i = 0; i < c->count; i++)
    if (c->contenders[i].release) c->contenders[i].release(c->contenders[i].state);
  free(c->in);
  c->in = c->out = NULL;
}

static const contender *fastest_between(const contest *c, family first, family last, bool alike) {
  const contender *fastest = NULL;
  for (const contender *k = c->contenders; k < c->contenders + c->count; k++) {
    if (k->family < first || k->family > last || (alike && k->meaning_differs)) continue;
    if (!fastest || k->nanoseconds < fastest->nanoseconds) fastest = k;
  }
  return fastest;
}

const contender *contest_fastest(const contest *c, family f) {
  return fastest_between(c, f, f, false);
}

const contender *contest_best_peer(const contest *c) {
  return fastest_between(c, FIRST_PEER, LAST_PEER, false);
}

const contender *contest_best_like_peer(const contest *c) {
  return fastest_between(c, FIRST_PEER, LAST_PEER, true);
}
