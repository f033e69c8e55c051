#include "spec/call.h"

#include "base/text.h"
#include "base/words.h"
#include "spec/expr_print.h"

static pg_native_call fill_in(pg_arena *arena, const pg_call_form *form, const pg_scope *scope) {
  pg_native_call call = {.form = form};
  pg_strings given = {0};
  if (form->note) PG_PUSH(arena, call.notes, form->note);
  PG_EACH(choice, form->arguments) {
    if (pg_find(given, choice->name) >= 0 || !pg_holds(arena, choice->when, scope)) continue;
    PG_PUSH(arena, given, choice->name);
    pg_call_argument argument = {.form = choice};
    PG_EACH(value, choice->values) PG_PUSH(arena, argument.values, pg_fold(arena, *value, scope));
    PG_PUSH(arena, call.arguments, argument);
    if (choice->note) PG_PUSH(arena, call.notes, choice->note);
  }
  return call;
}

pg_native_calls pg_calls_for(pg_arena *arena, const pg_target *target,
                             const pg_geometry *geometry) {
  pg_native_calls calls = {0};
  PG_EACH(form, target->calls) {
    if (pg_holds(arena, form->when, &geometry->scope))
      PG_PUSH(arena, calls, fill_in(arena, form, &geometry->scope));
  }
  return calls;
}

static const char *value_text(pg_arena *arena, const pg_call_argument *argument) {
  if (argument->form->word) return argument->form->word;
  pg_text text = pg_text_new(arena);
  PG_EACH(value, argument->values) pg_append_item(&text, ", ", pg_expr_text(arena, *value));
  return argument->form->is_array ? pg_format(arena, "{%s}", text.data) : text.data;
}

const char *pg_call_in_words(pg_arena *arena, const pg_native_call *call) {
  pg_text text = pg_text_new(arena);
  PG_EACH(argument, call->arguments) {
    pg_append_item(&text, ", ",
                   pg_format(arena, "%s = %s", argument->form->name, value_text(arena, argument)));
  }
  return pg_format(arena, "%s(%s)", call->form->name, text.data);
}
