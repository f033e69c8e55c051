#include "packaging/project.h"

#include <stdlib.h>

const char *must_run(const char *line) {
  const outcome result = run(line);
  cr_expect_not(contains(result.err, "arning"), "%s", describe(result));
  return output_of(result);
}

const char *absolute(const char *path) { return format("%s/%s", realpath(".", NULL), path); }

const char *install_poolgen(void) {
  must_run("cmake --install '" BUILD_ROOT "' --prefix 'first prefix'");
  must_run("mv 'first prefix' '" PREFIX "'"); /* An installation can be moved. */
  return format("'-DCMAKE_PREFIX_PATH=%s'", absolute(PREFIX));
}

void write_project(const char *languages, const char *body) {
  must_run("cmake -E copy_directory '" PROJECT_ROOT "/examples/cmake' '" SOURCE "/example'");
  write_file(SOURCE "/CMakeLists.txt",
             format("cmake_minimum_required(VERSION 3.20)\nproject(outside LANGUAGES %s)\n%s",
                    languages, body));
}

const char *aarch64_toolchain(void) {
  toolchain_require(&toolchain_neon);
  write_file("aarch64.cmake", "set(CMAKE_SYSTEM_NAME Linux)\n"
                              "set(CMAKE_SYSTEM_PROCESSOR aarch64)\n"
                              "set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)\n"
                              "set(CMAKE_EXE_LINKER_FLAGS_INIT -static)\n"
                              "set(CMAKE_FIND_ROOT_PATH /usr/aarch64-linux-gnu)\n"
                              "foreach(kind LIBRARY INCLUDE PACKAGE)\n"
                              "  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)\n"
                              "endforeach()\n");
  return format("'-DCMAKE_TOOLCHAIN_FILE=%s'", absolute("aarch64.cmake"));
}

const char *configure(const char *arguments) {
  if (contains(arguments, NINJA)) must_run("ninja --version");
  return must_run(format("cmake -S '" SOURCE "' -B '" BUILD "' %s", arguments));
}

const char *build(void) { return must_run("cmake --build '" BUILD "' --parallel 2"); }

void verify_library(const toolchain *tools, const char *folder, const char *library,
                    const char *const *pools) {
  batch group = batch_start(tools);
  group.extra_sources = format("'" BUILD "/%s/lib%s.a'", folder, library);
  const char *header = format(BUILD "/%s/%s.poolgen/%s.h", folder, library, library);
  for (; *pools; pools += 2) batch_adopt(&group, header, pools[0], pool_case_parse(pools[1]));
  batch_verify(&group);
}

void verify_example(const toolchain *tools) {
  const outcome ran = toolchain_run(tools, "'" BUILD "/example/classifier'");
  cr_assert_eq(ran.status, EXIT_DONE, "%s", describe(ran));
  expect_text(ran.out, "scores: 2176 ... 2191\nthe stem runs ");
  const char *stem = "--k 3 --s 2 --pad 1 --layout nhwc --shape 1x16x16x16";
  const char *head = "--op avg --global --layout nhwc --shape '1x?x?x16'";
  const char *const pools[] = {"stem", stem, "head", head, NULL};
  verify_library(tools, "example", "layers", pools);
}
