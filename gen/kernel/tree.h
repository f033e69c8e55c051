/* The statement tree of a kernel. Register allocation and scheduling are the C compiler's. */
#ifndef PG_TREE_H
#define PG_TREE_H

#include "spec/target.h"

/* A place in a span: a stretch of a tensor, or a buffer on the stack. */
typedef struct {
  pg_symbol *symbol;
  pg_type element;
  bool writable, in_buffer;
  const pg_expr *offset;    /* From the start of the span. */
  const pg_expr *span_size; /* No access may leave the span. */
  const pg_expr *way_step;  /* From the span of one way to that of the next. */
} pg_pointer;

typedef struct {
  pg_symbol symbol;
  const pg_vector *vector;
  const char *c_type;
  const pg_expr *length; /* The lanes that matter. */
  const struct pg_call *origin;
  const struct pg_position *position; /* NULL if it holds no tap that is known. */
  const char *meaning;                /* Of a derived constant, for a comment; else NULL. */
  bool is_accumulator;
  bool is_constant; /* Set up once, at the top of the kernel. */
} pg_value;

/* An operation with what its pattern's placeholders stand for. */
typedef struct pg_call {
  pg_operation operation;
  const pg_vector *vector;
  const pg_spelling *spelling; /* NULL for a plain copy of `a`. */
  pg_value *a, *b, *c, *d;
  const pg_expr *n;
  const pg_expr *step;   /* $t */
  const pg_expr *length; /* $l; NULL if the pattern has none. */
  int64_t stride, phase; /* $k and $j */
  const pg_pointer *pointer;
  const pg_expr *index;
  const char *literal;     /* $v, or with `scalar` the C before it. */
  const char *literal_end; /* The C after it. */
  const pg_expr *scalar;   /* $v at run time. */
  double number;           /* What `literal` says, if that is one number; else 0. */
  const char *byte_order;  /* $y */
} pg_call;

typedef struct pg_statement pg_statement;
typedef PG_LIST(pg_statement *) pg_block;

typedef enum {
  PG_LOOP,        /* for (symbol = first; symbol < limit; symbol += step) body */
  PG_BRANCH,      /* if (first) body else otherwise */
  PG_SECTION,     /* comment { body } */
  PG_LET_INDEX,   /* symbol = first */
  PG_LET_POINTER, /* symbol = call.pointer + first */
  PG_LET_BUFFER,  /* element symbol[first], as call.pointer describes */
  PG_LET_VALUE,   /* value = call */
  PG_ASSIGN,      /* value = call, for an accumulator */
  PG_EFFECT       /* call */
} pg_statement_kind;

struct pg_statement {
  pg_statement_kind kind;
  pg_symbol *symbol;
  pg_value *value;
  const pg_expr *first, *limit, *step;
  pg_block body, otherwise;
  int64_t unroll;      /* Unless 0, the compiler is to write out so many turns of the loop. */
  const char *comment; /* Printed once before the statements that share it. */
  pg_call call;
};

/* What estimate/cache.h found. */
typedef struct {
  bool is_made;
  double misses_per_access; /* The cache's work for the average access, in loads that miss. */
  double late_share;        /* Of the lines of cold tensors: see estimate/prefetcher.h. */
} pg_cache_trial;

typedef struct {
  const char *name;
  const char *description; /* How it walks the tensor, and what it unrolls. */
  const pg_vector *vector;
  const pg_pointer *input, *output, *indices;
  pg_block body;
  pg_verdict verdict;
  bool has_loops;
  bool has_long_loops;     /* See estimate/long_loops.h. */
  bool has_fixed_channels; /* Its shape is fixed, with several channels side by side. */
  bool watches_nans;       /* See nan_flag.h. */
  int64_t stack_bytes;
  pg_cache_trial *cache_trial;
  double cycles_to_beat; /* Unless 0, an estimate may be any lower bound that reaches this. */
} pg_kernel;

/* The flag on which the kernel runs a second time, in its exact form; NULL if it has one form. */
const pg_status_flag *pg_watched_flag(const pg_kernel *kernel);

/* Whether `call` is an access whose address takes an instruction of its own. */
bool pg_is_out_of_reach(const pg_call *call);

/* Calls `visit` for each symbol that a statement reads, not counting the statements inside it. */
void pg_each_use(const pg_statement *statement, void (*visit)(pg_symbol *, void *), void *context);

pg_block pg_joined(pg_arena *arena, pg_block first, pg_block second);

/* Drops what no store depends on, and counts the uses of what is left. */
void pg_prune(pg_block *block);

#endif
