/* Finding things in the text of a Lua file that is known to compile. Comments and the insides of
 * strings are passed over. Each function returns NULL if it finds nothing. */
#ifndef PG_LUA_TEXT_H
#define PG_LUA_TEXT_H

/* The next brace, of either kind. `from` must not be inside a token or a comment. */
const char *pg_find_brace(const char *from);

/* In the constructor that opens at `brace`: the field `key`, which may be the number of an item. */
const char *pg_find_field(const char *brace, const char *key);

/* The first `.key =`. */
const char *pg_find_assignment(const char *text, const char *key);

#endif
