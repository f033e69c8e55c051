/* A user's Lua reaches nothing outside, ends, and reads the same however it was saved. */
#include "cli/checks.h"

TestSuite(sandbox, .init = enter_scratch_folder);

/* `code` is line 2, and `keys` line 4. */
static void write_target(const char *code, const char *keys) {
  write_file("mine.lua", format("local long = 'x' for _ = 1, 22 do long = long .. long end\n%s\n"
                                "return target { version = 1, name = 'mine',\n%s\n}\n",
                                code, keys));
}

/* The cap ends a run that the sandbox fails to. */
static void expect_stopped(const char *code, const char *keys, const char *message) {
  write_target(code, keys);
  const outcome result = poolgen_under("prlimit --cpu=5", "targets ./mine.lua");
  cr_expect(result.status == EXIT_BAD_INPUT && contains(result.err, message),
            "%s%s should give \"%s\": %s", code, keys, message, describe(result));
}

Test(sandbox, has_nothing_that_reaches_the_system_or_catches_an_error) {
  const words absent = split("io os package debug coroutine dofile loadfile load pcall xpcall "
                             "setmetatable getmetatable collectgarbage print _G",
                             " ");
  for (size_t i = 0; i < absent.count; i++) {
    expect_stopped(format("local _ = %s", absent.items[i]), "",
                   format("mine.lua:2: '%s' is not defined", absent.items[i]));
  }
  write_target("assert(not (long.rep or long.find or long.gsub or long.match or long.gmatch or "
               "long.dump or long.pack or table.move or math.random))",
               "");
  expect_text(poolgen_output("targets ./mine.lua"), "mine");
}

Test(sandbox, requires_only_lua_from_its_own_folder) {
  write_file("outside.lua", "return 1\n");
  write_file("binary.lua", "\033Lua");
  expect_stopped("require 'binary'", "", "binary chunk");
  make_folder("inner");
  const char *const names[] = {"../outside", "..outside", "outside"};
  for (size_t i = 0; i < COUNT(names); i++) {
    write_file("inner/mine.lua", format("require '%s'\n", names[i]));
    EXPECT_BAD_INPUT("--target inner/mine.lua --k 2", "mine.lua:1", "module");
  }
}

Test(sandbox, stops_work_that_is_done_in_c) {
  expect_stopped("local t = {} for i = 1, 1e5 do t[i] = long end table.sort(t)", "",
                 "mine.lua:2: still running");
  static const char gaps[] = "local t = {} for i = 40, 0, -1 do t[1 << i] = 1 end";
  expect_stopped(format("%s table.insert(t, 1, 1)", gaps), "", "mine.lua:2");
  expect_stopped(format("%s table.remove(t, 1)", gaps), "", "mine.lua:2");
}

Test(sandbox, stops_growth) {
  expect_stopped("while true do long = long .. long end", "", "mine.lua:2: needs more than 64 MB");
  expect_stopped("local t = {} for i = 1, 9 do t[i] = { id = 'a', need = '1', why = long } end",
                 "rules = t", "16 MB of text");
  expect_stopped("local t = {} for i = 1, 1001 do t[i] = { id = 'a', need = '1', why = 'b' } end",
                 "rules = t", "mine.lua:4: rules: has more than 1000 entries");
}

Test(sandbox, places_errors_that_lua_leaves_without_a_line) {
  expect_stopped("error {}", "", "mine.lua:2: ");
  expect_stopped("error('too small', 0)", "", "mine.lua:2: too small");
  expect_stopped("pairs { [{}] = 1, [{}] = 2 }", "", "mine.lua:2: ");
}

#define RULE(text) "rules = { { id = 'a', why = 'b', " text " } }"
#define VECTOR(text)                                                                               \
  "vectors = { { name = 'v', storage = 'i8', compute = 'i16', lanes = 4, c_type = 't', " text " }" \
  " }"
#define ARGUMENT(text) "calls = { { name = 'f', arguments = { { name = 'a', " text " } } } }"

Test(sandbox, mistakes_name_file_line_and_key) {
  static const char *const rows[][2] = {
      {RULE("need = '1 <= kh <= 3'"), "rules[1].need: comparisons do not chain"},
      {RULE("need = 'padding == valid'"), "rules[1].need: expected a value of padding (same, "},
      {RULE("need = 'kh', when = 'dtype != 8'"), "rules[1].when: expected a value of dtype"},
      {RULE("need = 'kh', when = is_max"), "'is_max' is not defined"},
      {RULE("need = 'kh', 'window'"), "rules[1][1]: unknown key"},
      {RULE("need = 'kh\\0 == 2'"), "rules[1].need: holds a zero byte"},
      {RULE("need = 'kh', source = 12"), "rules[1].source: must be a string"},
      {RULE("need = ''"), "rules[1].need: must not be empty"},
      {"rules = { 'kh <= 3' }", "rules[1]: must be a table, not a string"},
      {VECTOR("ops = { max = { any = 'f($a, $b)' } }"), "vectors[1].ops.max: has no $n"},
      {VECTOR("ops = { widen = 'f($a)' }"), "vectors[1]: the key 'loader' is missing"},
      {VECTOR("loader = 'v'"), "vectors[1].loader: 'v' must have"},
      {VECTOR("floats = 'f32x4'"), "vectors[1].floats: there is no vector 'f32x4'"},
      {VECTOR("scalable = 'n()', tail = 'overlap'"), "vectors[1].tail: a scalable vector masks"},
      {VECTOR("scalable = 'n()', ops = { odd = 'f($a, $b)' }"), "vectors[1].ops.odd: is only for"},
      {"helpers = { put = 'void put(void) {}' }", "helpers.put: must call what it defines @put"},
      {"helpers = { plain_sqrt = '@plain_sqrt' }", "helpers.plain_sqrt: the name is taken"},
      {"model = 'yes'", "model: must be a boolean"},
      {"snaps = { { why = 'b' } }", "snaps[1].set: must set a field"},
      {"snaps = { { set = { k = 2 }, why = 'b' } }", "snaps[1].set.k: unknown key"},
      {"snaps = { { set = { kh = 2.5 }, why = 'b' } }", "snaps[1].set.kh: 2.5 is not a whole"},
      {"snaps = { { set = { divisor = 'area' }, why = 'b' } }", "snaps[1].set.divisor: unknown"},
      {ARGUMENT("value = { 'kw', 'kk' }"), "calls[1].arguments[1].value: unknown field 'kk'"},
      {ARGUMENT("value = 'kw', word = 'w'"), "calls[1].arguments[1]: needs either"},
  };
  for (size_t i = 0; i < COUNT(rows); i++)
    expect_stopped("", rows[i][0], format("mine.lua:4: %s", rows[i][1]));
  write_file("mine.lua", "\nreturn target { name = 'mine' }\n");
  EXPECT_BAD_INPUT("--target ./mine.lua --k 2", "mine.lua:2", "add 'version = 1'");
}

Test(sandbox, a_mistake_is_placed_where_its_table_was_written) {
  /* Strings and comments look like tables here, and the keys come twice. */
  write_file("parts.lua", "local text = { [==[ } ]] { ]==], '}\\'', \"{\" } --[[ { lanes = 3\n"
                          "]] return function(lanes, pattern) return { name = 'v', -- }\n"
                          "  storage = 'f32', compute = 'f32', c_type = text[1] .. text[2],\n"
                          "  ['lanes'] = lanes,\n"
                          "  ops = { slide = { n = { '$a', ('%s%s'):format('$', 'b');\n"
                          "                          pattern } } } } end\n");
  static const char *const rows[][3] = {
      {"local lanes = 3", "vectors = { require 'parts' (lanes, '$a') }",
       "parts.lua:4: vectors[1].lanes: 3 is not"},
      {"", "vectors = { require 'parts' (4, '$z') }", "parts.lua:6: vectors[1].ops.slide.n[3]: "},
      {"local v = require 'parts' (4, '$a') v.ways = 3", "vectors = { v }",
       "mine.lua:2: vectors[1].ways: 3 is not"},
      {"", "limits = { registers = 8 },\nregisters = 8", "mine.lua:5: registers: unknown key"},
      {"require('targets.lib.spell').call()", "", "mine.lua:2: built-in targets/lib/spell.lua:"},
  };
  for (size_t i = 0; i < COUNT(rows); i++) expect_stopped(rows[i][0], rows[i][1], rows[i][2]);
}

/* `need` is on line 8. */
static void save(const char *start, const char *end, const char *indent, const char *comment,
                 const char *need) {
  const char *const lines[] = {comment,
                               "",
                               "return target { version = 1, name = 'mine', prelude = [[",
                               "#include <limits.h>",
                               "#include <float.h>]],",
                               comment,
                               format("%srules = { { id = 'row', why = 'it is short',", indent),
                               format("%sneed%s= '%s' } } }", indent, indent, need)};
  const char *text = start;
  for (size_t i = 0; i < COUNT(lines); i++) text = format("%s%s%s", text, lines[i], end);
  write_file("mine.lua", text);
}

Test(sandbox, a_file_as_people_save_it_gives_the_same_code_and_lines) {
  static const char *const forms[][4] = {
      {"", "\r\n", " ", "--"},
      {"", "\r", " ", "--"},
      {"\xEF\xBB\xBF", "\n", "\t", "--"},
      {"\xEF\xBB\xBF", "\r\n", "\t", "-- Größe: no need to ask Zoë"},
      {"", "\n", " ", "-- Latin-1: \xE9"},
  };
  save("", "\n", " ", "--", "w <= 9");
  const char *clean = poolgen_output("--target ./mine.lua --k 2");
  for (size_t i = 0; i < COUNT(forms); i++) {
    const char *const *form = forms[i];
    save(form[0], form[1], form[2], form[3], "w <= 9");
    cr_expect_str_eq(poolgen_output("--target ./mine.lua --k 2"), clean, "form %zu", i);
    save(form[0], form[1], form[2], form[3], "width <= 9");
    EXPECT_BAD_INPUT("--target ./mine.lua --k 2", "mine.lua:8: rules[1].need");
  }
}
