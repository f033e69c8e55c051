/* The commands. Each writes its result in full or not at all. main.c says which flags it takes. */
#ifndef PG_COMMANDS_H
#define PG_COMMANDS_H

#include "import/flags.h"

typedef bool pg_command(pg_arena *arena, const pg_flags *flags, pg_error *error);

pg_command pg_emit_command, pg_check_command, pg_layers_command, pg_explain_command,
    pg_bench_command, pg_tune_command, pg_targets_command, pg_help_command, pg_version_command;

#endif
