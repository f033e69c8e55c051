#include "script/target_file.h"

#include <math.h>
#include <string.h>

#include "base/c_text.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/words.h"
#include "script/accelerator_schema.h"
#include "script/costs_schema.h"
#include "script/shared_helpers.h"
#include "script/vector_schema.h"

enum { FORMAT_VERSION = 1, KB = 1024, MB = 1024 * KB };

/* Every target falls back on these one-lane vectors. */
static const char plain_c[] = "targets/lib/plain_c.lua";

typedef struct {
  pg_arena *arena;
  const char *path;
  const char *text; /* NULL if it is built in. */
  pg_target_use use;
  pg_target *target;
} request;

static void read_limits(const pg_schema *s, void *context) {
  static const char *const keys[] = {"code_bytes",  "program_bytes", "stack_bytes",
                                     "cache_bytes", "registers",     "alignment",
                                     "data_bytes",  "pointer_bits",  NULL};
  pg_limits *limits = context;
  pg_check_keys(s, pg_strings_of(keys));
  limits->code_bytes = pg_read_integer(s, "code_bytes", 1, PG_MAX_CODE_BYTES, limits->code_bytes);
  limits->program_bytes =
      pg_read_integer(s, "program_bytes", 1, PG_MAX_CODE_BYTES, limits->program_bytes);
  limits->stack_bytes = pg_read_integer(s, "stack_bytes", 0, MB, limits->stack_bytes);
  limits->cache_bytes = pg_read_integer(s, "cache_bytes", 0, MB, 0);
  limits->alignment = pg_read_integer(s, "alignment", 1, KB, 1);
  limits->data_bytes = pg_read_integer(s, "data_bytes", 0, INT32_MAX, 0);
  limits->pointer_bits = pg_read_integer(s, "pointer_bits", 32, 64, limits->pointer_bits);
  if (limits->pointer_bits % 32) pg_mistake(s, "pointer_bits", "must be 32 or 64");
  limits->registers = pg_read_integer(s, "registers", 1, KB, limits->registers);
}

static void read_machine(const pg_schema *s, void *context) {
  static const char *const keys[] = {
      "loads",      "stores",      "operations",   "instructions", "instruction_bytes",
      "port_bytes", "lower_bound", "offset_reach", "misaligned",   "miss_cycles",
      NULL};
  pg_machine *machine = context;
  pg_check_keys(s, pg_strings_of(keys));
  machine->loads = pg_read_number(s, "loads", 0.1, 64, machine->loads);
  machine->stores = pg_read_number(s, "stores", 0.1, 64, machine->stores);
  machine->operations = pg_read_number(s, "operations", 0.1, 64, machine->operations);
  machine->instructions = pg_read_number(s, "instructions", 0.1, 64, machine->instructions);
  machine->instruction_bytes =
      pg_read_number(s, "instruction_bytes", 0.1, 64, machine->instruction_bytes);
  machine->port_bytes = pg_read_number(s, "port_bytes", 0.1, KB, machine->port_bytes);
  machine->misaligned = pg_read_number(s, "misaligned", 0, 64, 0);
  machine->miss_cycles = pg_read_number(s, "miss_cycles", 0, 1000, 0);
  machine->offset_reach = pg_read_integer(s, "offset_reach", 0, INT32_MAX, machine->offset_reach);
  machine->lower_bound = pg_read_boolean(s, "lower_bound");
}

static void read_cpu(const pg_schema *s, void *context) {
  static const char *const keys[] = {"architecture", "test", "prelude", "features", NULL};
  pg_cpu *cpu = context;
  pg_check_keys(s, pg_strings_of(keys));
  cpu->architecture = pg_read_identifier(s, "architecture");
  cpu->test = pg_read_string(s, "test", false);
  cpu->prelude = pg_read_string(s, "prelude", false);
  cpu->features = pg_read_strings(s, "features");
}

static void read_strict_alignment(const pg_schema *s, void *context) {
  static const char *const keys[] = {"when", "bytes", NULL};
  pg_strict_alignment *strict = context;
  pg_check_keys(s, pg_strings_of(keys));
  strict->when = pg_read_string(s, "when", true);
  strict->bytes = pg_read_integer(s, "bytes", 2, KB, 4);
  if (strict->bytes & (strict->bytes - 1)) pg_mistake(s, "bytes", "must be a power of two");
}

static void read_prefetch(const pg_schema *s, void *context) {
  static const char *const keys[] = {"call", "stores", "ahead_bytes", NULL};
  pg_prefetch *prefetch = context;
  pg_check_keys(s, pg_strings_of(keys));
  prefetch->call.pattern = pg_format(s->arena, "%s($p)", pg_read_identifier(s, "call"));
  prefetch->stores = pg_read_boolean(s, "stores");
  prefetch->ahead_bytes = pg_read_integer(s, "ahead_bytes", 0, MB, 0);
}

static void read_name(const pg_schema *s, pg_target *target) {
  target->name = pg_read_string(s, "name", true);
  target->identifier = pg_underscored(s->arena, target->name);
  if (!pg_is_identifier(target->identifier))
    pg_mistake(s, "name", "'%s' is not a C identifier, even with _ for -", target->name);
}

/* Before all else, as another format has other keys. */
static void check_version(const pg_schema *s) {
  if (pg_type_at(s, "version") == LUA_TNIL)
    pg_mistake(s, NULL, "the key 'version' is missing: add 'version = %d'", FORMAT_VERSION);
  const double version = pg_read_number(s, "version", -HUGE_VAL, HUGE_VAL, 0);
  if (version != FORMAT_VERSION)
    pg_mistake(s, "version", "this poolgen reads format %d, not %g", FORMAT_VERSION, version);
}

static void read_description(const pg_schema *s, pg_target *target) {
  static const char *const keys[] = {"version",
                                     "name",
                                     "extends",
                                     "summary",
                                     "verified",
                                     "note",
                                     "prelude",
                                     "attribute",
                                     "buffer_attribute",
                                     "limits",
                                     "machine",
                                     "costs",
                                     "rules",
                                     "vectors",
                                     "helpers",
                                     "wrappers",
                                     "cpu",
                                     "loop_pragma",
                                     "model",
                                     "snaps",
                                     "calls",
                                     "lacks_nans",
                                     "library_calls",
                                     "slice_preference",
                                     "iron_device",
                                     "postlude",
                                     "strict_alignment",
                                     "prefetch",
                                     NULL};
  check_version(s);
  pg_check_keys(s, pg_strings_of(keys));
  read_name(s, target);
  const char *summary = pg_read_string(s, "summary", false);
  const char *verified = pg_read_string(s, "verified", false);
  target->summary = summary ? summary : "described by its user";
  target->verified = verified ? verified : "not stated";
  target->extends = pg_read_string(s, "extends", false);
  target->note = pg_read_string(s, "note", false);
  target->prelude = pg_read_string(s, "prelude", false);
  target->postlude = pg_read_string(s, "postlude", false);
  target->attribute = pg_read_string(s, "attribute", false);
  target->loop_pragma = pg_read_string(s, "loop_pragma", false);
  target->buffer_attribute = pg_read_string(s, "buffer_attribute", false);
  target->lacks_nans = pg_read_boolean(s, "lacks_nans");

  pg_read_table(s, "strict_alignment", read_strict_alignment, &target->strict_alignment);
  pg_read_table(s, "prefetch", read_prefetch, &target->prefetch);
  pg_read_table(s, "cpu", read_cpu, &target->cpu);
  pg_read_table(s, "limits", read_limits, &target->limits);
  pg_read_table(s, "machine", read_machine, &target->machine);
  target->costs = pg_read_costs(s);
  target->wrappers = pg_read_strings(s, "wrappers");
  const pg_strings wrappers = pg_strings_of(pg_wrapper_names);
  PG_EACH(name, target->wrappers) {
    if (pg_find(wrappers, *name) >= 0) continue;
    pg_mistake(s, "wrappers", "unknown value '%s'; %s", *name,
               pg_suggest(s->arena, *name, wrappers));
  }
  if (pg_type_at(s, "iron_device") != LUA_TNIL)
    target->iron_device = pg_read_identifier(s, "iron_device");
  target->rules = pg_read_rules(s, false);
  target->slice_preference = pg_read_expression(s, "slice_preference", false);
  pg_read_accelerator(s, target);
}

static int read_target(lua_State *lua) {
  const request *r = lua_touserdata(lua, 1);
  pg_target *target = r->target;
  lua_pushboolean(lua, r->use == PG_FOR_KERNELS);
  lua_setglobal(lua, "needs_vectors");
  target->limits = (pg_limits){.code_bytes = 4L * KB,
                               .program_bytes = PG_MAX_CODE_BYTES,
                               .stack_bytes = KB,
                               .alignment = 1,
                               .registers = 16,
                               .pointer_bits = 64};
  target->machine = (pg_machine){.loads = 1,
                                 .stores = 1,
                                 .operations = 1,
                                 .instructions = 2,
                                 .instruction_bytes = 4,
                                 .port_bytes = 64,
                                 .offset_reach = INT32_MAX};
  pg_add_runtime_helpers(r->arena, target);
  const pg_schema plain = pg_open_schema(lua, r->arena, plain_c, NULL, "table");
  pg_read_helpers(&plain, target);
  const pg_schema description = pg_open_schema(lua, r->arena, r->path, r->text, "target");
  read_description(&description, target);
  if (r->use == PG_FOR_RULES && !target->rules.count) return 0;
  pg_read_helpers(&description, target);
  pg_read_vectors(&description, &plain, target);
  return 0;
}

/* `files` gets the paths of the user's files that ran. */
static const pg_target *load(request r, const char *argument, pg_strings *files, pg_error *error) {
  r.target = PG_NEW(r.arena, pg_target);
  r.target->argument = argument;
  const char *name = pg_file_name(r.path);
  pg_sandbox sandbox;
  bool loaded = pg_sandbox_open(&sandbox, NULL, error);
  if (loaded && r.text)
    pg_admit_users_files(&sandbox, pg_copy(r.arena, r.path, (size_t)(name - r.path)));
  loaded = loaded && pg_sandbox_call(&sandbox, read_target, &r, error);
  PG_EACH(source, sandbox.sources) PG_PUSH(r.arena, *files, pg_format(r.arena, "%s", source->path));
  pg_sandbox_close(&sandbox);
  if (loaded) return r.target;
  if (!strstr(error->message, name)) pg_error_at(error, r.path);
  return NULL;
}

const pg_target *pg_load_built_in_target(pg_arena *arena, const char *name, pg_target_use use,
                                         pg_error *error) {
  const request r = {arena, pg_format(arena, "targets/%s.lua", name), .use = use};
  return load(r, name, &(pg_strings){0}, error);
}

const pg_target *pg_load_target_file(pg_arena *arena, const char *path, pg_strings *files,
                                     pg_error *error) {
  const request r = {arena, path, pg_read_text(arena, path, error), .use = PG_FOR_KERNELS};
  if (!r.text) return NULL;
  /* Banners hold no absolute path. */
  return load(r, *path == '/' ? pg_format(arena, "./%s", pg_file_name(path)) : path, files, error);
}

static bool read_in_sandbox(lua_CFunction read, void *context, pg_error *error) {
  pg_sandbox sandbox;
  const bool loaded =
      pg_sandbox_open(&sandbox, NULL, error) && pg_sandbox_call(&sandbox, read, context, error);
  pg_sandbox_close(&sandbox);
  return loaded;
}

typedef struct {
  pg_arena *arena;
  pg_strings names;
  pg_cpu *cpus;
} cpu_request;

static int read_cpus(lua_State *lua) {
  const cpu_request *r = lua_touserdata(lua, 1);
  const pg_schema s = pg_open_schema(lua, r->arena, "targets/lib/cpus.lua", NULL, "table");
  for (size_t i = 0; i < r->names.count; i++) {
    pg_read_table(&s, r->names.items[i], read_cpu, &r->cpus[i]);
  }
  return 0;
}

const pg_cpu *pg_load_built_in_cpus(pg_arena *arena, pg_strings names, pg_error *error) {
  cpu_request r = {arena, names, pg_alloc(arena, names.count * sizeof(pg_cpu))};
  return read_in_sandbox(read_cpus, &r, error) ? r.cpus : NULL;
}

typedef struct {
  pg_arena *arena;
  pg_strings names;
  pg_strings *aliases;
} alias_request;

static int read_aliases(lua_State *lua) {
  const alias_request *r = lua_touserdata(lua, 1);
  const pg_schema s = pg_open_schema(lua, r->arena, "targets/lib/aliases.lua", NULL, "table");
  pg_check_keys(&s, r->names);
  for (size_t i = 0; i < r->names.count; i++)
    r->aliases[i] = pg_read_strings(&s, r->names.items[i]);
  return 0;
}

const pg_strings *pg_load_built_in_aliases(pg_arena *arena, pg_strings names, pg_error *error) {
  alias_request r = {arena, names, pg_alloc(arena, names.count * sizeof(pg_strings))};
  return read_in_sandbox(read_aliases, &r, error) ? r.aliases : NULL;
}
