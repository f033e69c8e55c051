#include "import/former_names.h"

#include <string.h>

#include "base/text.h"

static const char *const families[] = {"channels_direct", "channels_tiled", "channels_two_pass",
                                       "row_tiled",       "band_scan",      "row_packed",
                                       "run_reduce"};

/* The variant and the vector follow either name unchanged. */
static const struct {
  const char *former, *present;
  const char *along_rows; /* If that differs, for pixels of one element. */
} renamings[] = {
    {"across", "row_tiled_loaded", NULL},
    {"areas", "run_reduce_plane", NULL},
    {"bands", "channels_two_pass_ring", NULL},
    {"carries_chunks", "channels_direct_by1", "run_reduce_plane_by1"},
    {"carries", "channels_direct_by1", "run_reduce_plane_by1"},
    {"channels", "channels_direct", NULL},
    {"flat", "row_packed_shifted", NULL},
    {"halves", "row_packed_halved", NULL},
    {"lines", "band_scan_pixels", NULL},
    {"packed", "row_packed_windows", NULL},
    {"passes", "channels_two_pass_band", NULL},
    {"patches", "channels_tiled_clamped", NULL},
    {"pixels", "channels_direct_run", NULL},
    {"planes", "run_reduce_plane", NULL},
    {"ragged", "row_tiled_overrun", NULL},
    {"rows", "row_tiled_shuffled", NULL},
    {"runs", "run_reduce_window", NULL},
    {"separable", "channels_two_pass_plane", NULL},
    {"stacks", "row_packed_stacked", NULL},
    {"turns_strided", "row_tiled_ordered_strided", NULL},
    {"strided", "row_tiled_strided", NULL},
    {"sweep", "channels_direct_buffered", NULL},
    {"tiles", "channels_tiled", NULL},
    {"turns", "row_tiled_ordered", NULL},
};

static bool ends_with_words(const char *text, size_t end, const char *words) {
  const size_t length = strlen(words);
  return length <= end && strncmp(text + end - length, words, length) == 0 &&
         (length == end || text[end - length - 1] == '_');
}

const char *pg_present_name(pg_arena *arena, const pg_pool *pool, const char *stored) {
  for (size_t i = 0; i < PG_COUNT(families); i++) {
    if (strstr(stored, families[i])) return stored;
  }
  const bool has_one_channel = pool->layout == PG_NCHW || pool->shape[PG_C] == 1;
  /* From the end, as the name of a user's target may hold any word. */
  for (size_t end = strlen(stored); end > 0; end--) {
    if (stored[end] && stored[end] != '_') continue;
    for (size_t i = 0; i < PG_COUNT(renamings); i++) {
      if (!ends_with_words(stored, end, renamings[i].former)) continue;
      const char *own = has_one_channel ? renamings[i].along_rows : NULL;
      return pg_format(arena, "%.*s%s%s", (int)(end - strlen(renamings[i].former)), stored,
                       own ? own : renamings[i].present, stored + end);
    }
  }
  return stored;
}

static const char *renamed(pg_arena *arena, const char *name, const char *from, const char *to) {
  const size_t length = strlen(from);
  const bool is_named = name && strncmp(name, from, length) == 0 && name[length] == '_';
  return is_named ? pg_format(arena, "%s%s", to, name + length) : name;
}

void pg_inherit_names(pg_arena *arena, pg_targets targets, pg_pools pools) {
  PG_EACH(target, targets) {
    const char *replaced = pg_replaced_target(targets, *target), *own = (*target)->identifier;
    if (!replaced) continue;
    replaced = pg_underscored(arena, replaced);
    PG_EACH(pool, pools) {
      pool->kernel_filter = renamed(arena, pool->kernel_filter, replaced, own);
      PG_EACH(name, pool->preferred) *name = renamed(arena, *name, replaced, own);
    }
  }
}
