/* A build step: precompile SOURCE NAME OUTPUT. Parsing the templates and targets at each start
 * would take a third of the time that one pool needs. Messages call the file NAME. */
#include <lauxlib.h>
#include <stdio.h>

static int write_piece(lua_State *lua, const void *piece, size_t size, void *file) {
  (void)lua;
  return fwrite(piece, 1, size, file) != size;
}

static const char *read_piece(lua_State *lua, void *file, size_t *size) {
  static char piece[BUFSIZ];
  (void)lua;
  *size = fread(piece, 1, sizeof piece, file);
  return piece;
}

static int fail(const char *path) {
  perror(path);
  return 1;
}

int main(int count, char **arguments) {
  if (count != 4) return 2;
  lua_State *lua = luaL_newstate();
  FILE *source = fopen(arguments[1], "rb");
  if (!lua || !source) return fail(arguments[1]);
  const char *name = lua_pushfstring(lua, "=%s", arguments[2]);
  const int status = lua_load(lua, read_piece, source, name, "t");
  const int has_failed = ferror(source);
  if (fclose(source) || has_failed) return fail(arguments[1]);
  if (status != LUA_OK) {
    (void)fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    return 1;
  }
  FILE *output = fopen(arguments[3], "wb");
  if (!output) return fail(arguments[3]);
  const int is_cut = lua_dump(lua, write_piece, output, 0);
  if (fclose(output) || is_cut) return fail(arguments[3]);
  lua_close(lua);
  return 0;
}
