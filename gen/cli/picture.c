#include "cli/picture.h"

#include <inttypes.h>
#include <string.h>

/* How much is drawn of a long axis, at its start and at its end. */
enum { FIRST_PLACES = 16, LAST_PLACES = 10, FIRST_OUTPUTS = 3 };

typedef struct {
  int64_t input, output, size, stride, dilation, pad_before, pad_after;
  bool is_binned;
} sizes;

typedef struct {
  int64_t first, last, step;
} taps;

static taps taps_of(const sizes *s, int64_t o) {
  if (s->is_binned)
    return (taps){o * s->input / s->output, ((o + 1) * s->input - 1) / s->output, 1};
  const int64_t first = o * s->stride - s->pad_before;
  return (taps){first, first + (s->size - 1) * s->dilation, s->dilation};
}

/* Without a window, it is the place's own sign. */
static char sign_at(const sizes *s, const taps *window, int64_t at) {
  const bool is_inside = at >= 0 && at < s->input;
  if (!window) return (char)(is_inside ? '#' : at < s->input + s->pad_after ? '.' : ',');
  if (at < window->first || at > window->last || (at - window->first) % window->step) return ' ';
  return is_inside ? 'x' : 'o';
}

static void draw_line(pg_text *out, const char *label, const sizes *s, const taps *window) {
  const int64_t first = -s->pad_before, reach = taps_of(s, s->output - 1).last + 1;
  const int64_t end = reach > s->input + s->pad_after ? reach : s->input + s->pad_after;
  pg_append(out, label);
  for (int64_t at = first; at < end; at++) {
    if (at == first + FIRST_PLACES && at + 2 < end - LAST_PLACES) {
      const bool crosses = !window || (window->last >= at && window->first < end - LAST_PLACES);
      pg_append(out, crosses ? " ~~~" : "    ");
      at = end - LAST_PLACES;
    }
    pg_appendf(out, " %c", sign_at(s, window, at));
  }
  while (out->data[out->length - 1] == ' ') out->data[--out->length] = '\0';
  pg_append(out, "\n");
}

static const char *axis_picture(pg_arena *arena, const char *indent, const pg_axis *axis) {
  const sizes s = {pg_evaluate(axis->input),     pg_evaluate(axis->output),
                   pg_evaluate(axis->size),      pg_evaluate(axis->stride),
                   pg_evaluate(axis->dilation),  pg_evaluate(axis->pad_before),
                   pg_evaluate(axis->pad_after), axis->is_binned};
  pg_text text = pg_text_new(arena);
  pg_appendf(&text, ", %" PRId64 " -> %" PRId64 ":\n", s.input, s.output);
  const int width = (int)strlen(pg_format(arena, "%" PRId64, s.output - 1));
  draw_line(&text, pg_format(arena, "%s  input  %*s ", indent, width, ""), &s, NULL);
  for (int64_t o = 0; o < s.output; o++) {
    if (o == FIRST_OUTPUTS) o = s.output - 1;
    const taps window = taps_of(&s, o);
    draw_line(&text, pg_format(arena, "%s  output %*" PRId64 " ", indent, width, o), &s, &window);
  }
  return text.data;
}

void pg_draw_windows(pg_text *out, const char *indent, const pg_geometry *geometry) {
  static const char *const names[PG_AXES] = {[PG_Y] = "height", [PG_X] = "width", [PG_Z] = "depth"};
  const pg_pool *pool = geometry->pool;
  const char *pictures[PG_AXES + 1] = {0};
  for (int i = 0; i < pool->rank; i++)
    pictures[i] = axis_picture(out->arena, indent, &geometry->axis[pg_axis_at(pool, i)]);
  /* Neighbouring axes that look alike share a picture. */
  pg_text alike = pg_text_new(out->arena);
  for (int i = 0; i < pool->rank; i++) {
    pg_append_item(&alike, " and ", names[pg_axis_at(pool, i)]);
    if (pictures[i + 1] && strcmp(pictures[i], pictures[i + 1]) == 0) continue;
    pg_appendf(out, "%sAlong the %s%s", indent, alike.data, pictures[i]);
    alike = pg_text_new(out->arena);
  }
  pg_appendf(out, "%s(# input  . padding  , overhang  x tap  o tap outside the input)\n", indent);
}
