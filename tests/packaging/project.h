/* Outside CMake projects, in the test's scratch folder. Every path has a space in it. */
#ifndef PROJECT_H
#define PROJECT_H

#include "cli/checks.h"

#define SOURCE "my project"
#define BUILD "my build"
#define PREFIX "my prefix"

#define NINJA "-G Ninja"
#define MAKE "-G 'Unix Makefiles'"
#define FIND_PACKAGE "find_package(poolgen CONFIG REQUIRED)\n"

/* Fails the test unless the command succeeds without a warning. Returns what it printed. */
const char *must_run(const char *line);
const char *absolute(const char *path);

/* Installs the build under test in PREFIX. Returns the argument that makes CMake look there. */
const char *install_poolgen(void);

/* Writes SOURCE/CMakeLists.txt, with a copy of the example in SOURCE/example. */
void write_project(const char *languages, const char *body);

/* Returns the argument that makes CMake build for AArch64 Linux, and search only its sysroot. */
const char *aarch64_toolchain(void);

/* Each returns what CMake printed. */
const char *configure(const char *arguments);
const char *build(void);

/* Runs the example as built, and compares its library with the reference. */
void verify_example(const toolchain *tools);

/* Compares functions of a library in BUILD with the reference. `pools` has names and flags in turn,
 * and ends with NULL. */
void verify_library(const toolchain *tools, const char *folder, const char *library,
                    const char *const *pools);

#endif
