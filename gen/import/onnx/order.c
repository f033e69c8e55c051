#include "import/onnx/order.h"

typedef struct {
  pg_onnx_node *node;
  size_t next_need;
} visit;

/* A node needs its inputs, and the results of its branches. Fails past the last. */
static bool need_at(const pg_onnx_node *node, size_t index, const pg_onnx_value **need) {
  const pg_onnx_values lists[] = {node->inputs, node->branch_outputs[0], node->branch_outputs[1]};
  for (size_t i = 0; i < PG_COUNT(lists); index -= lists[i++].count) {
    if (index >= lists[i].count) continue;
    *need = lists[i].items[index];
    return true;
  }
  return false;
}

bool pg_onnx_order(pg_arena *arena, pg_onnx_nodes nodes, pg_onnx_nodes *order, pg_error *error) {
  /* A chain of nodes can be too long for recursion. */
  visit *path = pg_alloc(arena, nodes.count * sizeof *path);
  PG_EACH(start, nodes) {
    size_t depth = 0;
    pg_onnx_node *next = *start;
    do {
      if (next && next->progress == PG_WAITING) {
        return pg_bad_input(error, "the ONNX file is damaged: %s depends on its own result",
                            pg_cause_text(arena, &next->cause));
      }
      if (next && next->progress == PG_UNORDERED) {
        next->progress = PG_WAITING;
        path[depth++] = (visit){next, 0};
      }
      if (!depth) break;
      visit *last = &path[depth - 1];
      const pg_onnx_value *need = NULL;
      if (!need_at(last->node, last->next_need++, &need)) {
        last->node->progress = PG_ORDERED;
        PG_PUSH(arena, *order, last->node);
        depth--;
      }
      next = need ? need->producer : NULL;
    } while (depth);
  }
  return true;
}
