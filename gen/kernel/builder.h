/* The builder: what templates call to make a kernel. It folds whatever the pool fixes, so one
 * template serves fixed and open shapes.
 *
 * A candidate that the target cannot express, or that outgrows its budget, is refused: the reason
 * joins the kernel's verdict, calls go on returning usable results, and the caller should stop. */
#ifndef PG_BUILDER_H
#define PG_BUILDER_H

#include "kernel/tree.h"

/* What requantises bytes in lanes of `vector`. */
typedef struct {
  const pg_vector *vector;
  double number;
  int shift;
} pg_multiplier;

typedef struct {
  pg_arena *arena;
  const pg_geometry *geometry;
  const pg_target *target;
  pg_kernel *kernel;
  pg_block *block; /* Where statements go. */
  pg_block constants;
  bool flatten;        /* Write loops of a known length out in full. */
  bool sums_in_blocks; /* See long_sums.h. */
  double bytes_left;
  double copies;                        /* Of the code at hand, that the kernel will have. */
  double foreseen;                      /* The bytes of those that are still to come. */
  PG_LIST(pg_multiplier) multipliers;   /* Kept, as each takes long to prove. */
  PG_LIST(const pg_expr *) lane_counts; /* One for each scalable length in use. */
  int64_t statements;                   /* So far. */
} pg_builder;

/* Code beyond about `code_bytes` is refused. */
pg_builder *pg_begin_kernel(pg_arena *arena, const pg_geometry *geometry, const pg_target *target,
                            const pg_vector *vector, double code_bytes, bool flatten);
void pg_finish_kernel(pg_builder *b);

static inline bool pg_is_refused(const pg_builder *b) { return b->kernel->verdict.broken.count; }
void pg_refuse(pg_builder *b, const char *id, const char *why);
void pg_refuse_operation(pg_builder *b, const pg_vector *vector, const char *operation);

/* The lanes of `vector` at run time. Scalable vectors of one length share a variable. */
const pg_expr *pg_lanes_of(pg_builder *b, const pg_vector *vector);

/* Makes the kernel depend on `need`. */
void pg_assume(pg_builder *b, const char *id, const pg_expr *need, const char *why);

typedef struct {
  void (*emit)(void *context, const pg_expr *index); /* `index` is NULL outside loops. */
  void *context;
} pg_body;

/* Runs from `first` up to, not including, `limit`. No trip leaves nothing, and one no loop. */
void pg_loop(pg_builder *b, const char *hint, const pg_expr *first, const pg_expr *limit,
             const pg_expr *step, pg_body body);

/* Emits `body`, after which at least `more` times as much code will follow. A kernel that is sure
 * to outgrow its budget is then refused before most of it is built. */
void pg_foresee(pg_builder *b, double more, pg_body body);

/* `otherwise.emit` may be NULL. */
void pg_branch(pg_builder *b, const pg_expr *condition, pg_body body, pg_body otherwise);

/* `comment` may be NULL. */
void pg_section(pg_builder *b, const char *comment, pg_body body, const pg_expr *index);

/* Puts `comment` above what `body` makes, without a block of its own. */
void pg_region(pg_builder *b, const char *comment, pg_body body);

const pg_expr *pg_let(pg_builder *b, const char *hint, const pg_expr *value);

/* A pointer further into the same span. */
const pg_pointer *pg_pointer_at(pg_builder *b, const pg_pointer *base, const char *hint,
                                const pg_expr *offset);

/* The start of a smaller span, which reaches `slack` further than its `size`. Of a tensor, the
 * spans of further ways are `size` apart; of a smaller span, they keep their distance. */
const pg_pointer *pg_slice(pg_builder *b, const pg_pointer *base, const char *hint,
                           const pg_expr *offset, const pg_expr *size, int64_t slack);

/* The same address, but its accesses must stay in the like span that is `distance` further on. */
const pg_pointer *pg_beyond(pg_builder *b, const pg_pointer *base, const pg_expr *distance);

/* Room on the stack for `count` lanes of `vector`. */
const pg_pointer *pg_buffer(pg_builder *b, const pg_vector *vector, const char *hint,
                            int64_t count);

/* Spells and appends `call`. Returns its result, or NULL for a store. */
pg_value *pg_emit(pg_builder *b, pg_call call, const char *hint);

/* The same, on the vector of `a`. `other` is NULL if the operation has one operand. */
pg_value *pg_apply(pg_builder *b, pg_operation operation, pg_value *a, pg_value *other,
                   const char *hint);
pg_value *pg_mul_round(pg_builder *b, pg_value *a, pg_value *multiplier, int shift,
                       const char *hint);

/* The same for a call that reads nothing. It is made once, at the top of the kernel. */
pg_value *pg_emit_constant(pg_builder *b, pg_call call, const char *hint);

pg_value *pg_accumulator(pg_builder *b, const char *hint, pg_value *start);
void pg_assign(pg_builder *b, pg_value *accumulator, pg_value *value);

#endif
