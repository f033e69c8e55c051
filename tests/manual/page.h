/* The manual's pages, and a place to run their commands. */
#ifndef PAGE_H
#define PAGE_H

#include "support/text.h"

typedef struct {
  const char *language; /* The word after the opening fence. */
  const char *text;
} code_block;

typedef struct {
  const char *path; /* From the project's root. */
  words prose;      /* The lines outside the blocks. */
  code_block *blocks;
  size_t block_count;
} page;

page read_page(const char *path);
/* The README and the pages under docs/. */
words manual_paths(void);
/* The text of the page's first block that contains `part`. */
const char *block_with(const char *path, const char *part);
/* The block that builds, installs and packs poolgen, and so needs a copy of the project. */
const char *installing_commands(void);

/* Makes the current folder look like the project's root after a build. */
void imitate_project(void);

#endif
