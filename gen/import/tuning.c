#include "import/tuning.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <string.h>

#include "base/limits.h"
#include "base/map.h"
#include "base/text.h"
#include "import/former_names.h"

enum { FORMAT_VERSION = 1, SHOWN_CHARACTERS = 40, SHOWN_ENTRIES = 5 };

const char *pg_tuning_flags(pg_arena *arena, const pg_pool *pool) {
  pg_pool bare = *pool;
  bare.kernel_filter = NULL;
  bare.preferred = (pg_strings){0};
  return pg_nameless_flags(arena, &bare);
}

const char *pg_tuning_text(pg_arena *arena, const pg_tuning *tuning) {
  cJSON *document = cJSON_CreateObject();
  cJSON_AddNumberToObject(document, "version", FORMAT_VERSION);
  cJSON_AddStringToObject(document, "poolgen", tuning->generator);
  cJSON *entries = cJSON_AddArrayToObject(document, "entries");
  PG_EACH(entry, tuning->entries) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(entries, object);
    cJSON_AddStringToObject(object, "name", entry->name);
    cJSON_AddStringToObject(object, "target", entry->target);
    cJSON_AddStringToObject(object, "flags", entry->flags);
    cJSON_AddStringToObject(object, "kernel", entry->kernel);
  }
  cJSON_AddStringToObject(document, "compiler", tuning->compiler);
  char *printed = cJSON_Print(document);
  const char *text = pg_format(arena, "%s\n", printed);
  cJSON_free(printed);
  cJSON_Delete(document);
  return text;
}

/* These values reach messages, so they must be plain text. */
static bool read_string(pg_arena *arena, const cJSON *object, const char *key, const char **value,
                        pg_error *error) {
  const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
  if (!text) return pg_bad_input(error, "\"%s\" is missing, or is not a string", key);
  for (const char *at = text; *at; at++) {
    if (iscntrl((unsigned char)*at)) return pg_bad_input(error, "\"%s\" has a control code", key);
  }
  *value = pg_format(arena, "%s", text);
  return true;
}

static bool read_entry(pg_arena *arena, const cJSON *object, pg_tuning_entry *entry,
                       pg_error *error) {
  return read_string(arena, object, "name", &entry->name, error) &&
         read_string(arena, object, "target", &entry->target, error) &&
         read_string(arena, object, "flags", &entry->flags, error) &&
         read_string(arena, object, "kernel", &entry->kernel, error);
}

static bool read_document(pg_arena *arena, const cJSON *document, pg_tuning *tuning,
                          pg_error *error) {
  const cJSON *version = cJSON_GetObjectItemCaseSensitive(document, "version"), *object;
  const cJSON *entries = cJSON_GetObjectItemCaseSensitive(document, "entries");
  if (cJSON_IsNumber(version) && version->valuedouble != FORMAT_VERSION) {
    return pg_bad_input(error, "its format has version %g, but this poolgen reads %d; tune again",
                        version->valuedouble, FORMAT_VERSION);
  }
  if (!cJSON_IsNumber(version) || !cJSON_IsArray(entries))
    return pg_bad_input(error, "it needs a number \"version\" and a list \"entries\"");
  if (!read_string(arena, document, "poolgen", &tuning->generator, error)) return false;
  cJSON_ArrayForEach(object, entries) {
    pg_tuning_entry entry;
    if (!read_entry(arena, object, &entry, error))
      return pg_error_at(error, pg_format(arena, "entry %zu", tuning->entries.count + 1));
    PG_PUSH(arena, tuning->entries, entry);
  }
  return true;
}

/* Unlike cJSON_Minify, this leaves the rest in place, so that a mistake has its line. */
static void blank_comments(char *at) {
  for (bool in_string = false; *at; at++) {
    if (in_string && *at == '\\' && at[1]) {
      at++;
    } else if (*at == '"') {
      in_string = !in_string;
    } else if (!in_string && *at == '/' && (at[1] == '/' || at[1] == '*')) {
      const char *end = at[1] == '/' ? at + strcspn(at, "\r\n") : strstr(at + 2, "*/");
      if (!end) return;
      for (end += at[1] == '*' ? 2 : 0; at < end; at++) *at = *at == '\n' ? '\n' : ' ';
      at--;
    }
  }
}

static bool refuse_syntax(const char *text, const char *mistake, pg_error *error) {
  static const char start[] = "it is not the JSON that 'poolgen tune' writes";
  if (!mistake[strspn(mistake, " \t\r\n")])
    return pg_bad_input(error, "%s: it ends too soon, or with a comma too many", start);
  size_t line = 1;
  for (const char *at = text; at < mistake; at++) line += *at == '\n';
  return pg_bad_input(error, "%s: the mistake is on line %zu, or just before", start, line);
}

bool pg_parse_tuning(pg_arena *arena, char *text, pg_tuning *tuning, pg_error *error) {
  *tuning = (pg_tuning){.compiler = ""};
  blank_comments(text);
  const char *end = text;
  cJSON *document = cJSON_ParseWithOpts(text, &end, true);
  if (!document) return refuse_syntax(text, end, error);
  const bool read = read_document(arena, document, tuning, error);
  cJSON_Delete(document);
  return read;
}

static size_t *slot(pg_map *map, const char *target, const char *flags) {
  return pg_map_at(map, pg_format(map->arena, "%s\n%s", target, flags));
}

/* Returns the target whose entries serve this one: itself, or if it has none, one that it replaces.
 */
static const char *tuned_name(const pg_tuning *tuning, pg_targets targets,
                              const pg_target *target) {
  PG_EACH(entry, tuning->entries) {
    if (strcmp(entry->target, target->name) == 0) return target->name;
  }
  const char *replaced = pg_replaced_target(targets, target);
  return replaced ? replaced : target->name;
}

/* One file may serve several targets, so the entries of the others are not stale. */
static void name_unused(pg_arena *arena, const pg_tuning *tuning, pg_targets targets,
                        pg_strings tuned, pg_map *used, pg_strings *warnings) {
  pg_text names = pg_text_new(arena);
  size_t relevant = 0, unused = 0;
  PG_EACH(entry, tuning->entries) {
    PG_EACH(target, tuned) {
      if (strcmp(*target, entry->target) != 0) continue;
      relevant++;
      if (*slot(used, entry->target, entry->flags) || ++unused > SHOWN_ENTRIES) continue;
      pg_append_item(&names, ", ", pg_format(arena, "%.*s", PG_MAX_NAME_LENGTH, entry->name));
    }
  }
  if (unused > SHOWN_ENTRIES) pg_appendf(&names, " and %zu more", unused - SHOWN_ENTRIES);
  if (unused) {
    PG_PUSH(
        arena, *warnings,
        pg_format(arena, "stale, as no pool here has the flags that were tuned: %s", names.data));
  }
  if (!relevant) {
    PG_PUSH(arena, *warnings,
            pg_format(arena, "no entry is for target %s", pg_targets_name(arena, targets)));
  }
}

/* An entry without --nan serves the default, and `any` where that has no entry of its own. */
static const char *flags_to_follow(pg_map *numbers, const char *target, pg_pool pool) {
  const char *own = pg_tuning_flags(numbers->arena, &pool);
  if (pool.nan != PG_NAN_ANY || *slot(numbers, target, own)) return own;
  pool.nan_is_given = false;
  return pg_tuning_flags(numbers->arena, &pool);
}

pg_strings pg_apply_tuning(pg_arena *arena, const pg_tuning *tuning, pg_targets targets,
                           pg_pools pools) {
  pg_map numbers = {arena, NULL}, used = {arena, NULL};
  size_t count = 0;
  PG_EACH(entry, tuning->entries) *slot(&numbers, entry->target, entry->flags) = ++count;
  pg_strings tuned = {0};
  PG_EACH(target, targets) PG_PUSH(arena, tuned, tuned_name(tuning, targets, *target));
  PG_EACH(pool, pools) {
    const bool has_preference = pool->preferred.count;
    PG_EACH(target, tuned) {
      const char *flags = flags_to_follow(&numbers, *target, *pool);
      const size_t number = *slot(&numbers, *target, flags);
      *slot(&used, *target, flags) = true;
      if (number && !has_preference)
        PG_PUSH(arena, pool->preferred,
                pg_present_name(arena, pool, tuning->entries.items[number - 1].kernel));
    }
  }
  pg_strings warnings = {0};
  if (strcmp(tuning->generator, PG_VERSION) != 0) {
    PG_PUSH(arena, warnings,
            pg_format(arena, "may be stale, as poolgen %.*s wrote it and this is " PG_VERSION,
                      SHOWN_CHARACTERS, tuning->generator));
  }
  name_unused(arena, tuning, targets, tuned, &used, &warnings);
  return warnings;
}
