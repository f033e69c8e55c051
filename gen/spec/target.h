/* Targets as plain data: limits, and how to spell each operation on each kind of vector. */
#ifndef PG_TARGET_H
#define PG_TARGET_H

#include "spec/geometry.h"

/* docs/writing-targets.md gives the meaning of each. */
typedef enum {
  PG_LOAD,
  PG_LOAD_ONCE,
  PG_LOAD_PART,
  PG_GATHER,
  PG_UNZIP,
  PG_STORE,
  PG_STORE_PART,
  PG_STORE_INDICES,
  PG_RELOAD,
  PG_SPILL,
  PG_SPLAT,
  PG_LITERAL,
  PG_LANE_MAX,
  PG_LANE_MIN,
  PG_MAX_PROPAGATE,
  PG_MAX_SKIP,
  PG_KEEP_AT_LEAST,
  PG_KEEP_AT_MOST,
  PG_IF_GREATER,
  PG_IF_GREATER_OR_NAN,
  PG_ADD,
  PG_ADD_STRICT,
  PG_MUL,
  PG_MUL_UNFUSED,
  PG_DIV,
  PG_SQRT,
  PG_MUL_ROUND,
  PG_TO_FLOAT,
  PG_TO_INTEGER,
  PG_WIDE_EVEN,
  PG_WIDE_ODD,
  PG_INTERLEAVE,
  PG_WIDEN,
  PG_ADD_WIDE,
  PG_WIDEN_SUM,
  PG_EXTEND,
  PG_ADD_GROUPS,
  PG_ADD_WEIGHTED,
  PG_TOTAL_MAX,
  PG_TOTAL_ADD,
  PG_FIRST,
  PG_ADD_NUMBERS,
  PG_SPREAD,
  PG_BLEND,
  PG_SHIFT_IN,
  PG_SLIDE,
  PG_EVEN,
  PG_ODD,
  PG_EVEN_GROUPS,
  PG_ODD_GROUPS,
  PG_ZIP_BLOCKS,
  PG_PAIR_MAX,
  PG_PAIR_ADD,
  PG_FOLD_LOW,
  PG_FOLD_HIGH,
  PG_ORDER,
  PG_PERMUTE,
  PG_PERMUTE_TWO,
  PG_OPERATION_COUNT
} pg_operation;

typedef struct {
  const char *name;
  const char *placeholders; /* The letters, besides `l`, that may follow a `$` in its pattern. */
  const char *relative;     /* The key of the other vector that it takes or gives, or NULL. */
  bool needs_known_lanes;   /* Templates that use it count on `lanes` being the whole length. */
} pg_operation_facts;
extern const pg_operation_facts pg_operations[PG_OPERATION_COUNT];

/* The forms in which a tool flow calls a pool. */
typedef enum {
  PG_WRAP_IRON,
  PG_WRAP_ADF_BUFFER,
  PG_WRAP_ADF_WINDOW,
  PG_WRAP_CMSIS_NN,
  PG_WRAP_TFLM,
  PG_WRAP_ONNXRUNTIME
} pg_wrapper_kind;
extern const char *const pg_wrapper_names[];

enum { PG_ANY_IMMEDIATE = -1, PG_MAX_WAYS = 4 };

typedef struct {
  int64_t immediate; /* The only $k, or else $n, that it serves; or PG_ANY_IMMEDIATE. */
  const char *pattern;
  double cost;         /* In operations, besides any memory access. */
  double library_cost; /* Those of a routine that it calls: time, but none of the kernel's code. */
  const char *exact;   /* A pattern that keeps the denormals which `pattern` flushes, or NULL. */
  bool has_length, has_value; /* Whether the pattern has $l, and $v. */
} pg_spelling;

/* C to learn whether a `max` has met a NaN, or an operation has flushed a denormal. Statements may
 * use the kernel's `in` and `out`. */
typedef struct {
  pg_strings start, finish; /* Statements. */
  const char *test;         /* True if one may have, since `start`. */
  const char *attribute;    /* Goes on the functions that run in between; may be NULL. */
  double cycles;            /* Of all three. */
} pg_status_flag;

/* A kind of vector. One of several `ways` is that many independent vectors in one register. */
typedef struct pg_vector {
  const char *name;
  pg_type storage, compute;
  int64_t lanes, ways;
  const char *lanes_text; /* C for the lanes of a scalable vector, which has at least `lanes`. */
  const pg_expr *count;   /* The lanes at run time. Kernels use pg_lanes_of. */
  int64_t registers;      /* That one value takes. */
  double margin;          /* Multiplies the estimate of a kernel. */
  int64_t offset_reach;   /* The machine's, unless its accesses differ. */
  bool has_wider;         /* The target has a register of the same types with more lanes. */
  bool masks_tails;       /* A strip ends in a partial vector, rather than by stepping back. */
  int64_t align, store_align;          /* Of loads and of stores, in elements. */
  const char *prologue, *epilogue;     /* Statements around a kernel, or NULL. */
  const pg_status_flag *nan_flag;      /* NULL unless its `max` raises one. */
  const pg_status_flag *denormal_flag; /* NULL unless it flushes them, and raises one. */
  const char *c_type;
  const char *order_type;            /* Of what `order` makes. */
  const struct pg_vector *narrow;    /* What `add_groups` takes. */
  const struct pg_vector *loader;    /* What `widen`, `add_wide` and `widen_sum` take. */
  const struct pg_vector *subtotals; /* What `extend` takes. */
  const struct pg_vector *wide;      /* What `wide_even` and `wide_odd` make. */
  const struct pg_vector *floats;    /* What `to_float` makes. */
  const struct pg_vector *offsets;   /* What holds a tap's offset, if not the vector itself. */
  pg_rules rules;
  PG_LIST(pg_spelling) spellings[PG_OPERATION_COUNT];
} pg_vector;

/* C that patterns refer to as @name, and that is emitted only if they do. */
typedef struct {
  const char *name, *text;
  size_t length; /* Of the name. */
} pg_helper;

typedef struct {
  int64_t code_bytes;    /* Unrolling stops here. */
  int64_t program_bytes; /* No kernel may be larger. */
  int64_t stack_bytes;
  int64_t data_bytes;  /* The memory next to a core, which wrappers budget; 0 if unknown. */
  int64_t alignment;   /* Of the tensors, in bytes. */
  int64_t cache_bytes; /* Of the first data cache; 0 if all memory is as fast. */
  int64_t registers;
  int64_t pointer_bits; /* 64 if it may be either. */
} pg_limits;

/* What the processor does in one cycle, and the size of an instruction. For estimates. */
typedef struct {
  double loads, stores, operations, instructions;
  double instruction_bytes;
  double misaligned;    /* What a misaligned access adds at most, in accesses. */
  double port_bytes;    /* A wider access counts as several. */
  double miss_cycles;   /* For a line from the second cache; 0 if that is not known. */
  int64_t offset_reach; /* An access further than this from its pointer, in elements, needs an
                           addition. */
  bool lower_bound;     /* The table states only what loads, stores and operations need at least. */
} pg_machine;

/* The weights of the cost model; docs/writing-targets.md gives the meaning of each. */
typedef struct {
  double loop_cycles, accumulator_cycles, forwarding_cycles, instruction_cycles;
  double stream_bytes, unhidden;
  double split_lines, gathered_lane, scalar, cache_ways;
  double cold, prefetch_streams, prefetch_lines;
  double second_cache, long_loop_loads, long_loop_gain;
  double per_stream, per_excess_line, gaps, jumps, long_strides, split_misses;
  double besides_misses, unhidden_by_misses; /* These and the rest need `miss_cycles`. */
  double per_write_back, per_set_conflict, per_unprefetched;
} pg_costs;

/* Which processors run the target. All members are empty if that cannot be asked at run time. */
typedef struct {
  const char *architecture;
  const char *test;    /* A C expression. */
  const char *prelude; /* What `test` needs; may be NULL. */
  pg_strings features;
} pg_cpu;

/* In builds where the preprocessor's condition holds, a vector is loaded or stored whole only if
 * the compiler knows its address to be a multiple of `bytes`. */
typedef struct {
  const char *when; /* NULL if there are none. */
  int64_t bytes;
} pg_strict_alignment;

/* See emit/prefetch.h. */
typedef struct {
  pg_spelling call; /* Its pattern is NULL if nothing is prefetched. */
  bool stores;
  int64_t ahead_bytes; /* Of the loads of planes, or 0. */
} pg_prefetch;

/* Where the limit of a rule is stated. */
typedef struct {
  const char *id, *source;
} pg_citation;

typedef struct {
  const char *field, *value; /* An expression, or one of the field's words. */
} pg_snap_setting;

/* Here and below, `when` is a condition or NULL. */
typedef struct {
  const char *when, *why;
  PG_LIST(pg_snap_setting) settings;
} pg_snap_rule;

/* Of several with one name, the first that applies is taken. */
typedef struct {
  const char *name, *when, *note;
  const char *word; /* NULL if it has `values`, which are expressions. */
  pg_strings values;
  bool is_array;
} pg_argument_form;

/* One way to ask the target's own interface for a pool. */
typedef struct {
  const char *name, *form, *when, *note;
  const char *caveat; /* How its results may differ from the pool's, in a few words; or NULL. */
  PG_LIST(pg_argument_form) arguments;
} pg_call_form;

typedef struct {
  const char *name;
  const char *identifier; /* The name as a part of C names. */
  const char *argument;   /* The --target value that names it in a banner. */
  const char *extends;    /* The target whose kernels it also has; may be NULL. */
  const char *summary;
  const char *verified;
  const char *note; /* What a caller must know; may be NULL, like the next five. */
  const char *prelude, *postlude;
  const char *attribute;        /* Goes on every function that uses the target's instructions. */
  const char *buffer_attribute; /* Goes after every array on the stack, to align it. */
  const char *loop_pragma;      /* Goes on a line before every loop. */
  pg_strings wrappers;          /* The values of --wrapper that suit it. */
  const char *iron_device;      /* The class of aie.iron.device that designs are for, or NULL. */
  const char *slice_preference; /* A condition that slices meet where they can, or NULL. */
  bool is_model;                /* Its C stands for a unit that runs no C. */
  bool lacks_nans;              /* Its hardware promises nothing for them. */
  pg_strict_alignment strict_alignment;
  pg_prefetch prefetch;
  pg_cpu cpu;
  pg_limits limits;
  pg_machine machine;
  pg_costs costs;
  pg_rules rules;
  PG_LIST(pg_citation) citations;
  PG_LIST(pg_snap_rule) snaps;
  PG_LIST(pg_call_form) calls;
  PG_LIST(pg_vector) vectors; /* They point to each other, so the list must not grow. */
  PG_LIST(pg_helper) helpers;
} pg_target;

/* Each returns NULL if there is none. */
const pg_spelling *pg_find_spelling(const pg_vector *vector, pg_operation operation,
                                    int64_t immediate);
const pg_helper *pg_find_helper(const pg_target *target, const char *name, size_t length);
const char *pg_source_of(const pg_target *target, const char *rule_id);

/* The kinds of vector that an operation of `vector` takes as `a`, and gives. */
const pg_vector *pg_operand_vector(const pg_vector *vector, pg_operation operation);
const pg_vector *pg_result_vector(const pg_vector *vector, pg_operation operation);

/* Returns the most lanes that the target has for a type. */
int64_t pg_widest_vector(const pg_target *target, pg_type storage);

/* Returns the pool's fields together with those of `vector`. */
const pg_scope *pg_vector_scope(pg_arena *arena, const pg_geometry *geometry,
                                const pg_target *target, const pg_vector *vector);

#endif
