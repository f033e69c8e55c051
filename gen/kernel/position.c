#include "kernel/position.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "base/text.h"

void pg_label(pg_value *tap, const pg_position *position) {
  do {
    tap->position = position;
    tap = tap->origin->a;
  } while (tap && !tap->position && !tap->is_constant);
}

static pg_position *copy_of(pg_arena *arena, const pg_position *position) {
  pg_position *copy = PG_NEW(arena, pg_position);
  *copy = *position;
  return copy;
}

static const pg_position *joined(pg_arena *arena, const pg_position *a, const pg_position *b) {
  if (!a || !b || a == b) return a ? a : b;
  pg_position *both = copy_of(arena, a);
  for (int i = 0; i < PG_COORDINATES; i++) {
    both->along[i].is_known &= b->along[i].is_known;
    both->along[i].first = pg_lesser(a->along[i].first, b->along[i].first);
    both->along[i].last = pg_greater(a->along[i].last, b->along[i].last);
  }
  return both;
}

/* The position of lanes `first` to `last` together, in a result that takes every `step`th. */
static const pg_position *of_lanes(pg_arena *arena, const pg_position *position, int64_t first,
                                   int64_t last, int64_t step) {
  if (!position || !position->step) return position;
  pg_position *moved = copy_of(arena, position);
  moved->along[PG_AT_X].first += first * position->step;
  moved->along[PG_AT_X].last += last * position->step;
  moved->step *= step;
  return moved;
}

const pg_position *pg_position_of(pg_arena *arena, const pg_call *call) {
  const pg_position *a = call->a ? call->a->position : NULL;
  const pg_position *b = call->b ? call->b->position : NULL;
  const int64_t n = call->n && pg_is_known(call->n) ? call->n->value : 0;
  const int64_t lanes = call->vector->lanes;
  if (!call->spelling) return a;
  switch (call->operation) {
  case PG_SLIDE:
    return a ? of_lanes(arena, a, n, n, 1) : of_lanes(arena, b, n - lanes, n - lanes, 1);
  case PG_EVEN: return a ? of_lanes(arena, a, 0, 0, 2) : of_lanes(arena, b, -lanes, -lanes, 2);
  case PG_ODD: return a ? of_lanes(arena, a, 1, 1, 2) : of_lanes(arena, b, 1 - lanes, 1 - lanes, 2);
  case PG_PAIR_MAX:
  case PG_PAIR_ADD: return of_lanes(arena, a ? a : b, 0, 1, 2);
  case PG_FIRST:
  case PG_BLEND: return b ? b : a;
  default: return joined(arena, a, b);
  }
}

const pg_position *pg_running_position(pg_arena *arena, const pg_position *position) {
  if (!position) return NULL;
  pg_position *running = copy_of(arena, position);
  for (int i = PG_AT_Z; i <= PG_AT_X; i++) running->along[i].is_known = false;
  return running;
}

static void append_number(pg_text *name, int64_t number) {
  if (number < 0) pg_append(name, "m");
  number = llabs(number);
  if (number > 9) append_number(name, number / 10);
  pg_append_bytes(name, &"0123456789"[number % 10], 1);
}

const char *pg_name_at(pg_arena *arena, const char *hint, const pg_position *position) {
  static const char *const letters[] = {"run", "z", "y", "x", "v"};
  pg_text name = pg_text_new(arena);
  bool needs_joint = strcmp(hint, "x") != 0, has_any = false;
  if (needs_joint) pg_append(&name, hint);
  for (int i = 0; position && i < PG_COORDINATES; i++) {
    const int64_t first = position->along[i].first, last = position->along[i].last;
    if (!position->along[i].is_known) continue;
    const bool stands_apart = first != last || i == PG_AT_RUN || i == PG_AT_VECTOR;
    if (needs_joint || (has_any && stands_apart)) pg_append(&name, "_");
    pg_append(&name, letters[i]);
    append_number(&name, first);
    if (first != last) {
      pg_append(&name, "to");
      append_number(&name, last);
    }
    needs_joint = stands_apart;
    has_any = true;
  }
  return has_any ? name.data : hint;
}
