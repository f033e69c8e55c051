/* A full disk or a closed pipe is an error in every command, and leaves no partial file. */
#include "cli/checks.h"

#include <stdlib.h>
#include <unistd.h>

#define MODEL "tests/fuzz/seeds/onnx/quantised_group.onnx"
#define POOL " --target scalar --k 2 --shape 1x1x2x2 --kernel channels"

static const char *const printers[] = {
    POOL,
    POOL " -o kept/old.c --header -",
    "check" POOL,
    "check --json" POOL,
    "explain" POOL,
    "layers " MODEL,
    "layers --json " MODEL,
    "targets",
    "--help",
    "--version",
};

static void start_with_old_files(void) {
  enter_scratch_folder();
  make_folder("kept");
  write_file("kept/old.c", "old code");
  write_file("kept/old.h", "old header");
  setenv("CFLAGS", "-O0", 1);
}

TestSuite(failed_writes, .init = start_with_old_files);

/* `before` and `after` surround the command in a line of the shell. */
static void expect_failure(const char *before, const char *arguments, const char *after,
                           const char *cause) {
  write_file("line.sh", format("%s '" POOLGEN_PATH "' %s %s\n", before, arguments, after));
  const outcome result = run("bash -o pipefail line.sh");
  const char *told = format("%s %s: %s", arguments, after, describe(result));
  cr_expect(result.status == EXIT_BAD_INPUT && !*result.out, "%s", told);
  cr_expect(contains(result.err, "cannot write") && contains(result.err, cause), "%s", told);
  cr_expect_str_eq(read_file("kept/old.c"), "old code", "%s", told);
  cr_expect_str_eq(read_file("kept/old.h"), "old header", "%s", told);
  cr_expect_eq(matching_paths("kept/*").count, 2, "left a file behind: %s", told);
}

static void expect_full(const char *arguments, const char *after) {
  expect_failure("", arguments, after, "No space left");
}

/* A cap on the size of files stands for a disk that fills up midway. Messages avoid it by a pipe.
 */
static void expect_filling(int bytes, const char *arguments, const char *after) {
  expect_failure(format("{ prlimit --fsize=%d", bytes), arguments,
                 format("%s; } 2>&1 | cat >&2", after), "File too large");
}

Test(failed_writes, to_a_full_standard_output) {
  for (size_t i = 0; i < COUNT(printers); i++) expect_full(printers[i], "> /dev/full");
}

Test(failed_writes, to_a_closed_pipe) {
  int ends[2];
  cr_assert(pipe(ends) == 0 && close(ends[0]) == 0);
  for (size_t i = 0; i < COUNT(printers); i++)
    expect_failure("", printers[i], format(">&%d", ends[1]), "Broken pipe");
  expect_failure("", POOL " -o kept/old.c --header -", ">&-", "Bad file descriptor");
}

Test(failed_writes, are_taken_back_from_a_file_on_standard_output) {
  for (size_t i = 2; i < COUNT(printers); i++) expect_filling(12, printers[i], ">> kept/old.c");
  expect_filling(1000, POOL, "> new.c");
  cr_expect_str_empty(read_file("new.c"));
}

Test(failed_writes, of_one_file_leave_the_others) {
  expect_full(POOL " -o /dev/full --header kept/old.h --depfile kept/new.d", "");
  expect_full(POOL " -o kept/old.c --shards 3 --header /dev/full", "");
  expect_full(POOL " -o kept/old.c --header kept/old.h --depfile /dev/full", "");
  expect_full(POOL " --header /dev/full", "");
  cr_assert_eq(symlink("/dev/full", "shard_3.c"), 0);
  expect_full(POOL " -o shard.c --shards 3 --header kept/old.h", "");
  cr_expect_eq(matching_paths("shard*").count, 1);
}

Test(failed_writes, midway_leave_the_old_file) {
  expect_filling(1000, POOL " -o kept/old.c --shards 2 --depfile kept/new.d", "");
  expect_filling(1000, POOL " -o kept/new.c", "");
  expect_filling(1000, POOL " --header kept/old.h", "");
  expect_filling(12, "layers " MODEL " -o kept/old.c", "");
}

Test(failed_writes, of_what_was_timed) {
  expect_full("bench" POOL, "> /dev/full");
  expect_full("tune" POOL " -o kept/new.json", "> /dev/full");
  expect_full("tune" POOL " -o /dev/full", "");
  expect_filling(12, "tune" POOL " -o kept/new.json", "");
}
