/* The folder that holds the emitted and compiled kernels. */
#ifndef BENCH_WORKSPACE_H
#define BENCH_WORKSPACE_H

/* Creates `keep_folder` if need be or, given NULL, a temporary folder that is removed at exit.
 * Returns its path. Call it once. */
const char *open_workspace(const char *keep_folder);

#endif
