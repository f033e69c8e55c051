#include "kernel/number_text.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* A freestanding compiler has no <math.h>. */
const char pg_infinity_definition[] = "#ifdef __GNUC__\n"
                                      "#define POOLGEN_INFINITY __builtin_inff()\n"
                                      "#else\n"
                                      "#include <math.h>\n"
                                      "#define POOLGEN_INFINITY INFINITY\n"
                                      "#endif\n";

const char *pg_number_text(pg_arena *arena, pg_type type, double number) {
  const pg_type_facts *facts = &pg_types[type];
  if (!facts->is_float) {
    return pg_format(arena, "%.0f",
                     fmin(fmax(number, (double)facts->lowest), (double)facts->highest));
  }
  if (isinf(number)) return number < 0 ? "-POOLGEN_INFINITY" : "POOLGEN_INFINITY";
  const char *digits = pg_float_text(arena, (float)number);
  return pg_format(arena, "%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
}
