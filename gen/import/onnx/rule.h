/* Rules of inference: what each operator's outputs are, given its inputs. */
#ifndef PG_ONNX_RULE_H
#define PG_ONNX_RULE_H

#include "import/onnx/node.h"

/* One node's turn. Its outputs start with their type and no shape, and a rule that cannot tell
 * leaves them so. */
typedef struct {
  pg_arena *arena;
  const pg_onnx_node *node;
  const pg_tensor *in, *other; /* The inputs that the operator's row names. */
  pg_tensor *out;              /* The first output. */
  pg_number unknown;           /* A number that this node is to blame for. */
  pg_tensor absent;            /* Stands for an input that is left out. */
} pg_step;

/* A row of a table, which ends with an empty one. */
typedef struct {
  const char *ops; /* Separated by spaces. A first dot stands for "com.microsoft.". */
  void (*infer)(const pg_step *step); /* NULL if only the type can be told. */
  unsigned typed_like;                /* A bit for each input that has the first output's type. */
  int type;                           /* The type, where it is fixed. */
  size_t in, other;
} pg_onnx_rule;
enum { PG_LIKE_FIRST = 1, PG_LIKE_BOTH = 3, PG_LIKE_ALL = 0xFF };

extern const pg_onnx_rule pg_elementwise_rules[], pg_reshaping_rules[], pg_selecting_rules[],
    pg_spatial_rules[], pg_contracting_rules[], pg_source_rules[];

const pg_tensor *pg_step_input(const pg_step *step, size_t index);
pg_numbers pg_step_operand(const pg_step *step, const char *attribute, size_t input);

/* Returns the position that the attribute "axis" names, or -1. */
int pg_step_axis(const pg_step *step, int rank, int64_t otherwise);

/* Makes the second output, if there is one, indices in the shape of the first. */
void pg_step_add_indices(const pg_step *step);

/* Widens the shape of `out` as NumPy's broadcasting does. */
void pg_broadcast(const pg_step *step, pg_tensor *out, const pg_tensor *with);

/* Returns the elements of `out` to be filled in, or NULL if there are too many to fold. */
pg_number *pg_new_elements(const pg_step *step, pg_tensor *out, int *count);

/* Where elements of a small tensor are: at `first`, and `steps` further for each axis of a view. */
typedef struct {
  double first, steps[PG_MAX_TENSOR_RANK];
} pg_view;
pg_view pg_whole_view(const pg_tensor *tensor);

/* Gives `out`, which has its shape, the elements in a view of `in`, if those are at hand. */
void pg_fold_view(const pg_step *step, pg_tensor *out, const pg_tensor *in, const pg_view *view);
void pg_fold_broadcast(const pg_step *step, pg_tensor *out, const pg_tensor *in);

#endif
