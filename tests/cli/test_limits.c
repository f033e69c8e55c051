/* The limits on input: the manual states them, and what lies past one is refused at little cost. */
#include "cli/checks.h"
#include "onnx/wire.h"
#include "support/skip.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TestSuite(limits, .init = enter_scratch_folder);

/* Reads "8" or "16 << 20". */
static long long header_value(const char *text) {
  char *rest;
  const long long value = strtoll(text, &rest, 10);
  return starts_with(rest, " << ") ? value << strtol(rest + 4, NULL, 10) : value;
}

/* Reads "2^30", "1,000" or "16 MB". */
static long long manual_value(const char *text) {
  char *rest;
  long long value = strtoll(text, &rest, 10);
  while (*rest == ',') value = (value * 1000) + strtoll(rest + 1, &rest, 10);
  if (value == 2 && *rest == '^') return 1LL << strtol(rest + 1, NULL, 10);
  return value << (contains(rest, "KB")   ? 10
                   : contains(rest, "MB") ? 20
                   : contains(rest, "GB") ? 30
                                          : 0);
}

Test(limits, are_the_same_in_the_manual_and_the_header) {
  const char *header = read_file(PROJECT_ROOT "/gen/base/limits.h");
  const words lines = split(read_file(PROJECT_ROOT "/docs/limits.md"), "\n");
  const char *stated = "";
  for (size_t i = 0; i < lines.count; i++) {
    const words cells = split(lines.items[i], "|");
    if (cells.count != 3 || !contains(cells.items[2], "PG_MAX_")) continue;
    const char *start = format("%s = ", split(cells.items[2], " `").items[0]);
    const char *definition = strstr(header, start);
    cr_assert_not_null(definition, "limits.h lacks %s", lines.items[i]);
    cr_expect_eq(manual_value(cells.items[1]), header_value(definition + strlen(start)),
                 "limits.h differs from %s", lines.items[i]);
    stated = format("%s%s", stated, start);
  }
  cr_assert_str_not_empty(stated);
  for (const char *at = strstr(header, "PG_MAX_"); at; at = strstr(at + 1, "PG_MAX_")) {
    const char *name = format("%.*s = ", (int)strcspn(at, " "), at);
    cr_expect(contains(stated, name), "docs/limits.md lacks %s", name);
  }
}

static void write_repeated(const char *path, const char *text, size_t times, const char *end) {
  FILE *file = open_file(path, "w");
  for (size_t i = 0; i < times; i++) fputs(text, file);
  fputs(end, file);
  close_file(file);
}

/* The fields of ONNX's messages. */
enum { IR_VERSION = 1, GRAPH = 7, NODE = 1, OP = 4, ATTRIBUTE = 5, BODY = 6 };

static message holding(unsigned field, message part) {
  message whole = {0};
  put_message(&whole, field, part);
  return whole;
}

static void write_model(const char *path, message graph) {
  message model = {0};
  put_integer(&model, IR_VERSION, 8);
  put_message(&model, GRAPH, graph);
  save_message(path, model);
}

static void write_large_models(void) {
  message nested = {0}, nodes = {0}, fields = {0};
  for (int i = 0; i < 1000; i++) nested = holding(NODE, holding(ATTRIBUTE, holding(BODY, nested)));
  write_model("nested.onnx", nested);
  for (int i = 0; i <= 1 << 20; i++) put_text(&nodes, NODE, "\x22\x04Relu");
  write_model("nodes.onnx", nodes);
  for (int i = 0; i <= 1 << 23; i++) put_text(&fields, OP, "");
  write_model("fields.onnx", holding(NODE, fields));
  /* Holes take no room. The first is a graph of one node, whose op has a name of 2^29 bytes. */
  static const char start[] = "\x08\x08\x3a\x8c\x80\x80\x80\x02\x0a\x86\x80\x80\x80\x02"
                              "\x22\x80\x80\x80\x80\x02";
  write_file("graph.onnx", start);
  cr_assert_eq(truncate("graph.onnx", (off_t)strlen(start) + (1 << 29)), 0);
  write_file("large.onnx", "\x08\x08");
  cr_assert_eq(truncate("large.onnx", ((off_t)1 << 36) + 1), 0);
}

static void write_large_files(void) {
  write_repeated("many.txt", "--k 2\n", 20001, "");
  write_repeated("wide.txt", "--ceil ", 1 << 20, "--k 2\n");
  write_repeated("blank.txt", "\n\n\n\n\n\n\n\n", 2000000, "--k 0\n");
  write_repeated("nested.json", "[[[[[[[[", 1 << 17, "");
  write_file("roomy.lua", "return target { version = 1, name = 'roomy', "
                          "machine = { instruction_bytes = 0.1 } }\n");
  write_large_models();
}

static const struct {
  const char *arguments;
  int status;
  const char *message;
} excesses[] = {
    {"--k 2 --shape 1x1x2x1073741825", EXIT_BAD_INPUT, "1073741824"},
    {"--k 2 --shape 1x1x2x99999999999999999999999", EXIT_BAD_INPUT, "1073741824"},
    {"--k 2 --shape 1x1x1073741824x1073741824", EXIT_BAD_INPUT, "too large to address"},
    {"--k 1 --dtype i8 --indices plane --shape 1x1x1073741824x1073741824", EXIT_BAD_INPUT,
     "the index tensor is too large"},
    {"--k 1x16777217", EXIT_BAD_INPUT, "16777216"},
    {"--k 2 --s 16777217", EXIT_BAD_INPUT, "16777216"},
    {"--k 2 --pad 16777217", EXIT_BAD_INPUT, "16777216"},
    {"--adaptive 16777217", EXIT_BAD_INPUT, "16777216"},
    {"--k 32769x32768", EXIT_BAD_INPUT, "1073741824 taps"},
    {"--k 2 --dilation 1025", EXIT_BAD_INPUT, "1024"},
    {"--k 1x16385 --dilation 1024", EXIT_BAD_INPUT, "16777216"},
    {"--k 3 --s 1 --unroll full --shape 1x1024x1024x1024", EXIT_TARGET_CANNOT, "1048576"},
    {"--k 2 --unroll full --shape 1x1x1000x1000 --target ./roomy.lua", EXIT_TARGET_CANNOT,
     "131072 statements"},
    {"--k 2 --shards 257 -o k.c", EXIT_BAD_INPUT, "256"},
    {"--pools /dev/zero", EXIT_BAD_INPUT, "/dev/zero"},
    {"--pools many.txt", EXIT_BAD_INPUT, "20000 pools"},
    {"--pools wide.txt", EXIT_BAD_INPUT, "wide.txt:1: the line is longer than 16384"},
    {"--pools blank.txt", EXIT_BAD_INPUT, "blank.txt:16000001"},
    {"--k 2 --tuning nested.json", EXIT_BAD_INPUT, "nested.json"},
    {"--model large.onnx", EXIT_BAD_INPUT, "65536 MB"},
    {"--model graph.onnx", EXIT_BAD_INPUT, "268435456"},
    {"--model fields.onnx", EXIT_BAD_INPUT, "8388608"},
    {"--model nodes.onnx", EXIT_BAD_INPUT, "1048576 nodes"},
    {"--model nested.onnx", EXIT_BAD_INPUT, "nested too deeply"},
};

/* The caps end a run that goes astray. They are too loose to judge speed. */
static void expect_refusals(const char *caps) {
  write_large_files();
  for (size_t i = 0; i < COUNT(excesses); i++) {
    const outcome result = poolgen_under(format("prlimit %s", caps), excesses[i].arguments);
    cr_expect(result.status == excesses[i].status && !*result.out &&
                  contains(result.err, excesses[i].message),
              "should say \"%s\": %s", excesses[i].message, describe(result));
  }
  cr_assert(remove("large.onnx") == 0 && remove("graph.onnx") == 0);
}

#ifdef POOLGEN_SANITIZE
Test(limits, refuse_under_a_cap_on_time) { expect_refusals("--cpu=10"); }
#endif

Test(limits, refuse_under_caps_on_memory_and_time) {
#ifdef POOLGEN_SANITIZE
  skip_test("AddressSanitizer cannot start under a cap on memory");
#endif
  expect_refusals(format("--cpu=2 --data=%d", 256 << 20));
}

#define LARGEST "--k 1 --dtype i8 --shape 1x3x357913941"

Test(limits, a_32_bit_target_refuses_what_it_cannot_address) {
  static const char *const pools[] = {
      "--k 2 --dtype i8 --shape 1x1x32768x32768",
      "--k 2 --shape '?x1x16384x16384'",
      "--adaptive 16384 --shape 1x1x8x8",
      "--k 1 --dtype i8 --indices plane --shape 1x1x8192x16384",
  };
  const words targets = split("wasm cortex-m4 cortex-m55", " ");
  for (size_t i = 0; i < COUNT(pools); i++) {
    const char *arguments = format("%s --target %s", pools[i], targets.items[i % targets.count]);
    EXPECT_REFUSAL(format("%s --split", arguments), EXIT_TARGET_CANNOT, "address-space");
    expect_text(poolgen(format("check %s", arguments)).out, "address-space");
  }
  cr_expect(!contains(poolgen_output(LARGEST " --target cortex-m4"), "32-bit pointers"));
}

/* Both of the tensors between its three stages are nearly as large as the input. */
#define CHAIN "--k 4 --s 1 --dtype i8 --split"

static void write_chaining_target(int pointer_bits) {
  write_file("chain.lua",
             format("return target { version = 1, name = 'chain', limits = { pointer_bits = %d },\n"
                    "  rules = { { id = 'window', need = 'kh <= 2 && kw <= 2 && dh * dw == 1', why "
                    "= 'small' } } }\n",
                    pointer_bits));
}

Test(limits, a_32_bit_target_refuses_a_scratch_that_it_cannot_address) {
  write_chaining_target(32);
  EXPECT_REFUSAL(CHAIN " --target ./chain.lua --shape 1x1x32768x16400", EXIT_TARGET_CANNOT,
                 "address-space", "the scratch");
  poolgen_output(CHAIN " --target ./chain.lua --shape 1x1x32768x16384");
  write_chaining_target(64);
  expect_text(poolgen_output(CHAIN " --target ./chain.lua --shape 1x1x32768x16400"),
              "#error \"pool: the scratch is too large for 32-bit pointers");
}

static outcome compile_scalar(const toolchain *tools, const char *flags) {
  poolgen_output(format("%s --target scalar -o pool.c", flags));
  return toolchain_compile(tools, "-fsyntax-only pool.c");
}

Test(limits, a_32_bit_compiler_refuses_what_it_cannot_address) {
  static const char large[] = "--k 2 --dtype i8 --shape 1x1x32768x32768";
  toolchain_require_compiler(&toolchain_cortex_m4);
  expect_text(compile_scalar(&toolchain_cortex_m4, large).err, "too large for 32-bit pointers");
  cr_expect_eq(compile_scalar(&toolchain_cortex_m4, LARGEST).status, EXIT_DONE);
  cr_expect_eq(compile_scalar(&toolchain_scalar, large).status, EXIT_DONE);
}

Test(limits, a_32_bit_compiler_is_content_with_wide_constants) {
  toolchain_require_compiler(&toolchain_cortex_m4);
  write_file("wide.lua", "return target { version = 1, name = 'wide', rules = {\n"
                         "  { id = 'a', need = 'h * w <= 4294967296', why = 'large' },\n"
                         "  { id = 'b', need = 'min(4294967296, c * w) != 7', why = 'odd' } } }\n");
  poolgen_output("--op avg --global --dtype i16 --quant-in 1,5 --rounding scaled "
                 "--shape '?x?x?x?x?' --target ./wide.lua -o pool.c");
  output_of(toolchain_compile(&toolchain_cortex_m4, "-fsyntax-only pool.c"));
}

Test(limits, a_32_bit_program_refuses_what_it_cannot_address) {
  toolchain_require(&toolchain_wasm);
  write_file("pools", "--name plain --k 2\n--name indexed --k 1 --indices plane\n"
                      "--name padded --k 1 --indices plane --row-pitch 8,16384\n");
  poolgen_output("--pools pools --dtype i8 --target wasm -o pools.c");
  write_chaining_target(64);
  poolgen_output(CHAIN " --name chain --target ./chain.lua -o chain.c");
  write_file(
      "main.c",
      "#include \"pools.c\"\n#include \"chain.c\"\n"
      "#define ENDS_AT(pool, h, w) \\\n"
      "  (pool##_is_supported(1, 1, h, w) && !pool##_is_supported(1, 1, h + 1, w))\n"
      "int main(void) {\n"
      "  if (!ENDS_AT(plain, 32767, 32768) || !plain(NULL, NULL, 65536, 65536, 2, 2)) return 1;\n"
      "  if (!ENDS_AT(indexed, 8191, 16384)) return 2;\n"
      "  if (!ENDS_AT(padded, 8191, 8)) return 3;\n"
      "  return ENDS_AT(chain, 16386, 32768) ? 0 : 4;\n}\n");
  output_of(toolchain_build(&toolchain_wasm, "main.c", "", "program"));
  output_of(toolchain_run(&toolchain_wasm, "program"));
}
