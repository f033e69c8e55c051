/* A file for a list of targets runs the best kernels that each CPU has, and no others. */
#include "cli/checks.h"

#include <string.h>

TestSuite(dispatch_by_cpu, .init = enter_scratch_folder);

#define X86_LIST "avx512zen,avx512vbmi,avx512,avx2,sse4"

/* The averages need helpers, which each target has its own copy of. */
static const char *const pools[][2] = {
    {"fixed", "--k 2 --layout nhwc --shape 1x4x4x64"},
    {"mean", "--op avg --k 3 --s 2 --pad 1 --dtype i8 --shape 1x2x5x70"},
    {"open_shape", "--k 2 --layout nhwc --shape '1x4x4x?'"}};

/* Prints the kernel that the runtime picks from each of two tables. */
static const char picker[] =
    "#include <poolgen.h>\n#include <stdio.h>\n#include \"k.h\"\n"
    "int main(void) {\n"
    "  const poolgen_table *const tables[] = {&fixed_table, &open_shape_table};\n"
    "  const poolgen_problem problem = {.op = POOLGEN_OP_MAX, .dtype = POOLGEN_F32,\n"
    "      .layout = POOLGEN_NHWC, .n = 1, .h = 4, .w = 4, .c = 64, .kh = 2, .kw = 2,\n"
    "      .sh = 2, .sw = 2, .dh = 1, .dw = 1};\n"
    "  for (int i = 0; i < 2; i++) puts(poolgen_select(tables + i, 1, &problem)->name);\n"
    "}\n";

/* Makes k.o and the picker, with no flag that names an instruction set. */
static void build_list(const toolchain *tools, const char *list, const char *more_sources) {
  toolchain_require(tools);
  const char *text = "";
  for (size_t i = 0; i < COUNT(pools); i++) {
    text = format("%s--name %s %s\n", text, pools[i][0], pools[i][1]);
  }
  write_file("list", text);
  poolgen_output(format("--target %s --pools list --unroll window -o k.c --header k.h", list));
  output_of(toolchain_compile(tools, "-fno-inline -c k.c"));
  const words symbols = split(output_of(run("nm k.o")), "\n");
  for (size_t i = 0; i < symbols.count; i++) {
    const char *line = symbols.items[i];
    cr_expect_not(contains(line, " b ") || contains(line, " B "), "mutable state: %s", line);
  }

  const char *runtime = words_text(matching_paths("tests/../runtime/*.c"));
  write_file("picker.c", picker);
  output_of(toolchain_compile(tools, format("-Itests/../runtime/include picker.c k.o "
                                            "%s %s -o picker",
                                            more_sources, runtime)));
}

static void expect_picked(const toolchain *tools, const char *target) {
  const outcome ran = toolchain_run(tools, "picker");
  const words names = split(ran.out, "\r\n");
  cr_assert_eq(names.count, 2, "%s", describe(ran));
  for (size_t i = 0; i < names.count; i++) {
    cr_expect(starts_with(names.items[i], format("%s_", target)), "%s gives %s, not %s",
              ran.command, names.items[i], target);
  }
}

static void verify_list(const toolchain *tools, const char *more_sources) {
  batch group = batch_start(tools);
  group.extra_sources = format("k.o %s", more_sources);
  for (size_t i = 0; i < COUNT(pools); i++) {
    batch_adopt(&group, "k.h", pools[i][0], pool_case_parse(pools[i][1]));
  }
  batch_verify(&group);
}

/* QEMU's log names each function that ran. */
static void expect_only_kernels_of(const char *target) {
  const char *source = read_file("k.c");
  const words lines = split(read_file("trace"), "\n");
  for (size_t p = 0; p < COUNT(pools); p++) {
    const char *prefix = format("IN: %s_", pools[p][0]);
    size_t runs = 0;
    for (size_t i = 0; i < lines.count; i++) {
      const char *line = lines.items[i];
      if (!starts_with(line, prefix)) continue;
      const char *name = line + strlen(prefix);
      if (!contains(source, format("Kernel %.*s:", (int)strcspn(name, "."), name))) continue;
      cr_expect(starts_with(line, format("%s%s_", prefix, target)), "%s, not %s", line, target);
      runs++;
    }
    cr_expect_gt(runs, 0, "no kernel of %s ran for %s", pools[p][0], target);
  }
}

static void expect_on_cpu(toolchain tools, const char *qemu, const char *target,
                          const char *more_sources) {
  tools.emulator = format("%s -d in_asm -D trace", qemu);
  verify_list(&tools, more_sources);
  expect_only_kernels_of(target);
  expect_picked(&tools, target);
}

/* AVX-512 without VBMI, whatever this CPU has. */
static toolchain skylake(void) {
  toolchain tools = toolchain_avx512;
  tools.emulator = "tests/harness/machines/bochs/run.sh corei7_skylake_x";
  toolchain_require(&tools);
  return tools;
}

/* Bochs's Cannon Lake stands in for a CPU without VBMI, and is not AMD's. */
static const char *target_with_vbmi(void) {
  const bool is_zen = run("grep -qs sse4a.*avx512vbmi /proc/cpuinfo").status == EXIT_DONE;
  return is_zen ? "avx512zen" : "avx512vbmi";
}

Test(dispatch_by_cpu, x86) {
  const toolchain tools = {.compiler = "gcc -static -std=c99 -O1", .condition = CPU_HAS("sse2")};
  build_list(&tools, X86_LIST, "");
  expect_on_cpu(tools, "qemu-x86_64 -cpu qemu64", "scalar", "");
  expect_on_cpu(tools, "qemu-x86_64 -cpu Nehalem", "sse4", "");
  expect_on_cpu(tools, "qemu-x86_64 -cpu max", "avx2", "");
  /* The CPU has AVX2, but the system does not save its registers. */
  expect_on_cpu(tools, "qemu-x86_64 -cpu max,-xsave", "sse4", "");

  verify_list(&tools, "");
  const words here = split(poolgen_output("targets native"), ":");
  expect_picked(&tools, here.items[0]);

  verify_list(&toolchain_avx512vbmi, "");
  expect_picked(&toolchain_avx512vbmi, target_with_vbmi());
  const toolchain without_vbmi = skylake();
  verify_list(&without_vbmi, "");
  expect_picked(&without_vbmi, "avx512");
}

Test(dispatch_by_cpu, x86_as_cxx_with_clang) {
  const toolchain tools = {.compiler = "gcc -static -std=c99 -O1", .condition = CPU_HAS("sse2")};
  const toolchain clang = {.compiler = "clang-19 -O1"};
  toolchain_require(&clang);
  build_list(&tools, X86_LIST, "");
  output_of(toolchain_compile(&clang, "-x c++ -c k.c"));
  toolchain old = tools;
  old.emulator = "qemu-x86_64 -cpu qemu64";
  verify_list(&old, "");
  verify_list(&tools, "");
}

Test(dispatch_by_cpu, aarch64) {
  build_list(&toolchain_neon, "sve,neon", "");
  expect_on_cpu(toolchain_neon, "qemu-aarch64 -cpu cortex-a53", "neon", "");
  expect_on_cpu(toolchain_neon, "qemu-aarch64 -cpu max", "sve", "");
}

/* The Cortex-R5F runs the same instructions as an Armv7-A core without NEON. */
Test(dispatch_by_cpu, arm) {
  build_list(&toolchain_neon_v7, "neon-v7,scalar", "");
  expect_on_cpu(toolchain_neon_v7, "qemu-arm -cpu cortex-a9", "neon_v7", "");
  expect_on_cpu(toolchain_neon_v7, "qemu-arm -cpu cortex-r5f", "scalar", "");

  /* As on Raspberry Pi OS, whose compiler builds for Armv6. */
  output_of(
      toolchain_compile(&toolchain_neon_v7, "-marm -march=armv6 -mfpu=vfp -fno-inline -c k.c"));
  expect_on_cpu(toolchain_neon_v7, "qemu-arm -cpu cortex-a7", "neon_v7", "");
}

Test(dispatch_by_cpu, neon_names_the_target_for_the_other_compiler) {
  toolchain_require_compiler(&toolchain_neon);
  toolchain_require_compiler(&toolchain_neon_v7);
  poolgen_output("--target neon " SMALL_POOL " -o wide.c");
  poolgen_output("--target neon-v7 " SMALL_POOL " -o narrow.c");
  expect_text(toolchain_compile(&toolchain_neon_v7, "-E wide.c").err, "--target neon-v7");
  expect_text(toolchain_compile(&toolchain_neon, "-E narrow.c").err, "--target neon\"");
}

/* Its way of asking the CPU is run here, as part of a Linux program. */
Test(dispatch_by_cpu, x86_as_on_windows) {
  const toolchain tools = {.compiler = "gcc -static -std=c99 -O1", .condition = CPU_HAS("sse2")};
  build_list(&tools, X86_LIST, "");
  output_of(toolchain_compile(&tools, "-D_WIN32 -fno-inline -c k.c"));
  cr_expect_not(contains(output_of(run("nm k.o")), "__cpu_"));
  output_of(toolchain_compile(&tools, format("-Itests/../runtime/include picker.c k.o %s -o picker",
                                             words_text(matching_paths("tests/../runtime/*.c")))));
  expect_on_cpu(tools, "qemu-x86_64 -cpu qemu64", "scalar", "");
  expect_on_cpu(tools, "qemu-x86_64 -cpu Nehalem", "sse4", "");
  expect_on_cpu(tools, "qemu-x86_64 -cpu max", "avx2", "");
  expect_on_cpu(tools, "qemu-x86_64 -cpu max,-xsave", "sse4", "");
  expect_on_cpu(tools, "qemu-x86_64 -cpu max,-f16c", "sse4", "");
  expect_picked(&toolchain_avx512vbmi, target_with_vbmi());
  const toolchain without_vbmi = skylake();
  expect_picked(&without_vbmi, "avx512");
}

/* No emulator has a Zen with AVX-512, so this asks an older one for the bit that sets it apart. */
Test(dispatch_by_cpu, amd_is_told_from_intel) {
  const toolchain tools = {.compiler = "gcc -static -std=c99 -O1", .condition = CPU_HAS("sse2")};
  toolchain_require(&tools);
  poolgen_output("--target avx512zen,scalar " SMALL_POOL " -o k.c");
  const char *test = strstr(read_file("k.c"), "POOLGEN_X86_HAS(\"sse4a\"");
  cr_assert_not_null(test);
  write_file("ask.c", format("#include \"k.c\"\nint main(void) { return %.*s) ? 7 : 0; }\n",
                             (int)strcspn(test, ")"), test));
  for (int as_windows = 0; as_windows < 2; as_windows++) {
    output_of(toolchain_compile(&tools, format("%s ask.c -o ask", as_windows ? "-D_WIN32" : "")));
    toolchain amd = tools, intel = tools;
    amd.emulator = "qemu-x86_64 -cpu EPYC";
    intel.emulator = "qemu-x86_64 -cpu Haswell";
    toolchain_require(&amd);
    cr_expect_eq(toolchain_run(&amd, "ask").status, 7);
    cr_expect_eq(toolchain_run(&intel, "ask").status, 0);
  }
}

/* QEMU 7.2 does not tell programs that it has the V extension, so this does in its place. */
Test(dispatch_by_cpu, riscv) {
  const toolchain tools = {.compiler =
                               "clang-19 -Qunused-arguments -std=c99 -O1 -static -fuse-ld=lld"
                               " --target=riscv64-linux-gnu -march=rv64gc",
                           .emulator = "qemu-riscv64 -cpu rv64,v=false"};
  build_list(&tools, "rvv,scalar", "");
  expect_on_cpu(tools, tools.emulator, "scalar", "");

  const char *with_v = "with_v.c -Wl,--wrap=getauxval";
  write_file("with_v.c",
             "#include <sys/auxv.h>\n"
             "unsigned long __real_getauxval(unsigned long type);\n"
             "unsigned long __wrap_getauxval(unsigned long type) {\n"
             "  return __real_getauxval(type) | (type == AT_HWCAP ? 0x200000 : 0);\n}\n");
  build_list(&tools, "rvv,scalar", with_v);
  expect_on_cpu(tools, "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0", "rvv", with_v);
}

Test(dispatch_by_cpu, native_follows_the_cpu_that_poolgen_runs_on) {
  static const char *const cpus[][2] = {
      {"qemu64", "scalar:"}, {"Nehalem", "sse4:"}, {"max", "avx2:"}};
  toolchain_require(&toolchain_sse4_nehalem);
  for (size_t i = 0; i < COUNT(cpus); i++) {
    const outcome ran = poolgen_under(format("qemu-x86_64 -cpu %s", cpus[i][0]), "targets native");
    cr_expect(starts_with(ran.out, cpus[i][1]), "%s\n%.100s", describe(ran), ran.out);
  }
}
