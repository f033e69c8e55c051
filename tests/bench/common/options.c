#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sets `chosen[i]` to whether the comma-separated `list` holds `names[i]`. */
static void choose(bool *chosen, const char *const *names, size_t count, char *list,
                   const char *what) {
  memset(chosen, 0, count * sizeof *chosen);
  while (list) {
    const char *word = strsep(&list, ",");
    size_t i = 0;
    while (i < count && strcmp(word, names[i]) != 0) i++;
    if (i == count) die(EXIT_BAD_INPUT, "unknown %s '%s'; see --help", what, word);
    chosen[i] = true;
  }
}

options default_options(void) {
  return (options){.layers_path = BENCH_SOURCE_DIR "/layers.csv",
                   .layouts = {[REF_NCHW] = true, [REF_NHWC] = true},
                   .dtypes = {[REF_F32] = true, [REF_I8] = true},
                   .target = "native"};
}

int next_own_option(options *o, int argc, char **argv, const struct option *known,
                    const char *usage) {
  /* The leading '-' reports a stray word in place, so that only "--" starts poolgen's flags. */
  for (int key; (key = getopt_long(argc, argv, "-h", known, NULL)) != -1;) {
    switch (key) {
    case 'f': words_add(&o->filters, optarg); break;
    case 'l': o->layers_path = optarg; break;
    case 'L': choose(o->layouts, layout_names, LAYOUT_COUNT, optarg, "layout"); break;
    case 'T':
      choose(o->dtypes, dtype_names, DTYPE_COUNT, optarg, "type");
      o->chose_dtypes = true;
      break;
    case 't': o->target = optarg; break;
    case 'C': words_add(&o->compiler_flags, optarg); break;
    case 'c': o->csv = true; break;
    case 'k': o->keep_folder = optarg; break;
    case 'h': fputs(usage, stdout); exit(EXIT_SUCCESS);
    case 1: die(EXIT_BAD_INPUT, "unexpected '%s'; to choose layers, use --filter", optarg);
    case '?': die(EXIT_BAD_INPUT, "see --help; flags for poolgen go after --");
    default: return key;
    }
  }
  for (int i = optind; i < argc; i++) words_add(&o->poolgen_flags, argv[i]);
  return 0;
}
