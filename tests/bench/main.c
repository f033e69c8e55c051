/* The benchmark: choose the cases, build their contenders, verify, time and report. */
#include <stdlib.h>

#include "cases.h"
#include "compiled.h"
#include "libraries.h"
#include "machine.h"
#include "report.h"
#include "support.h"
#include "timing.h"
#include "verify.h"
#include "workspace.h"

static const char usage[] =
    "usage: ./dev bench [OPTIONS] [-- POOLGEN FLAGS]\n"
    "\n"
    "Verifies and times poolgen's kernels beside XNNPACK, oneDNN, a constant-shape loop and the\n"
    "streaming limit.\n"
    "\n"
    "  ./dev bench --filter resnet --layouts nchw\n"
    "  ./dev bench --filter yolo -- --unroll window\n"
    "  DNNL_ROOT=/opt/onednn ./dev bench --csv > results.csv\n"
    "\n"
    "  --filter TEXT   only layers whose name contains TEXT; repeat it for more\n"
    "  --layers FILE   layers to run, in the form of tests/bench/layers.csv\n"
    "  --layouts LIST  of nchw and nhwc (default: both)\n"
    "  --types LIST    of f32, i8 and u8 (default: f32,i8)\n"
    "  --target T      poolgen's target, which this machine must run (default: native)\n"
    "  --open          leave the shape of poolgen's kernels open until run time\n"
    "  --cflag FLAG    add FLAG to the gcc -O2 that compiles poolgen's kernels; may be repeated\n"
    "  --rounds N      timing rounds per case (default: 15)\n"
    "  --csv           print one row per contender; the summary goes to standard error\n"
    "  --keep FOLDER   leave the emitted and compiled kernels in FOLDER\n"
    "\n"
    "Exit status: 0 done; 1 a wrong result, or a failure; 2 bad usage or input.\n";

static options parse_options(int argc, char **argv, size_t *rounds) {
  enum { OPEN = FIRST_OWN_OPTION, ROUNDS };
  static const struct option known[] = {SHARED_OPTIONS,
                                        {"open", no_argument, NULL, OPEN},
                                        {"rounds", required_argument, NULL, ROUNDS},
                                        {0}};
  options o = default_options();
  for (int key; (key = next_own_option(&o, argc, argv, known, usage));) {
    if (key == OPEN) o.open_shapes = true;
    if (key == ROUNDS) *rounds = (size_t)parse_integer(optarg, 1, MAX_ROUNDS, "--rounds");
  }
  return o;
}

static void print_conditions(FILE *to, const char *folder, const layer *any_case, const options *o,
                             int core, size_t rounds) {
  char *processor = processor_name(), *onednn = onednn_version();
  fprintf(to, "Machine: %s, core %d; medians of %zu rounds\n", processor, core, rounds);
  fprintf(to, "Kernels: poolgen %s --target %s", POOLGEN_VERSION, o->target);
  print_words(to, &o->poolgen_flags);
  fprintf(to, ", %s shapes, gcc -O2", o->open_shapes ? "open" : "fixed");
  print_words(to, &o->compiler_flags);
  fprintf(to, "\nPeers:   XNNPACK %s; oneDNN %s\n", XNNPACK_VERSION, onednn);
  fprintf(to, "Loop:    -O3 -march=native under gcc %s and %s\n\n",
          compiler_version_of(folder, any_case, GCC_OBJECT),
          compiler_version_of(folder, any_case, CLANG_OBJECT));
  free(processor);
  free(onednn);
}

static void run_contest(contest *c, const char *folder, const layer *l, const options *o,
                        size_t rounds) {
  contest_open(c, l);
  add_compiled(c, folder, o->open_shapes);
  add_xnnpack(c);
  add_onednn(c);
  if (!verify_contest(c)) exit(EXIT_FAILURE);
  time_contest(c, rounds);
  contest_close(c);
}

int main(int argc, char **argv) {
  size_t rounds = 15;
  const options o = parse_options(argc, argv, &rounds);
  size_t chosen = 0;
  layer *cases = choose_cases(&o, &chosen);
  const char *folder = open_workspace(o.keep_folder);
  const size_t count = emit_kernels(folder, cases, chosen, &o);
  compile_cases(folder, cases, count, &o);

  const int core = pin_to_one_core();
  contest *contests = resize(NULL, count, sizeof *contests);
  for (size_t i = 0; i < count; i++) {
    run_contest(&contests[i], folder, &cases[i], &o, rounds);
    show_progress("measuring", i + 1, count);
  }

  FILE *prose = o.csv ? stderr : stdout;
  print_conditions(prose, folder, &cases[0], &o, core, rounds);
  (o.csv ? print_csv : print_table)(stdout, contests, count);
  print_summary(prose, contests, count);
  if (count < chosen) fprintf(prose, "poolgen refused %zu of %zu cases.\n", chosen - count, chosen);
  free(contests);
  free(cases);
  if (fclose(stdout) != 0) die(EXIT_FAILURE, "cannot write the results");
  return EXIT_SUCCESS;
}
