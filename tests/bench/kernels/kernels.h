/* What the files in this folder export. The benchmark compiles and loads them case by case. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

/* loop.c */
extern const char compiler_version[];
void window_innermost(const void *restrict input, void *restrict output);
void channels_innermost(const void *restrict input, void *restrict output);
void columns_innermost(const void *restrict input, void *restrict output);

/* stream.c, which rounds both tensors up to a multiple of STREAM_UNIT bytes. */
enum { STREAM_UNIT = 64 };
void one_stream(const void *restrict input, void *restrict output);
void two_streams(const void *restrict input, void *restrict output);
void four_streams(const void *restrict input, void *restrict output);

/* threads.c */
void on_threads(const void *input, void *output, int threads);

#endif
