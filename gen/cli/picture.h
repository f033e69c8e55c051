/* A text picture of where a pool's windows and padding lie. */
#ifndef PG_PICTURE_H
#define PG_PICTURE_H

#include "base/text.h"
#include "spec/geometry.h"

/* Appends lines that start with `indent`. Open dimensions take their samples. */
void pg_draw_windows(pg_text *out, const char *indent, const pg_geometry *geometry);

#endif
