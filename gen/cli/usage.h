/* What --help, the man page and the shells' completion say, besides the table of flags. */
#ifndef PG_USAGE_H
#define PG_USAGE_H

#include "base/text.h"
#include "import/flags.h"

typedef struct {
  const char *command; /* NULL for emitting. */
  const char *arguments, *help;
} pg_usage;

/* Each list ends with an item of NULLs. */
extern const pg_usage pg_usages[];
extern const char *const pg_examples[], *const pg_help_forms[];
extern const char pg_purpose[], pg_exit_statuses[];

pg_strings pg_command_names(pg_arena *arena);
const char *pg_usage_text(pg_arena *arena, const pg_usage *usage);

/* Returns "-o, --output FILE". */
const char *pg_flag_usage(pg_arena *arena, pg_flag flag);

/* Returns NULL unless `flag` is the first of a group. */
const char *pg_heading_before(pg_flag flag);

/* One for each of pg_help_forms. */
void pg_print_man_page(pg_text *out);
void pg_print_bash_completion(pg_text *out);
void pg_print_zsh_completion(pg_text *out);
void pg_print_fish_completion(pg_text *out);

#endif
