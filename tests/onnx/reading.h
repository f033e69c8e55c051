/* Runs the ONNX reader on a model, and shows what it finds as text. */
#ifndef READING_H
#define READING_H

#include "cli/checks.h"
#include "import/layers.h"
#include "onnx/notation.h"

/* Returns "error: MESSAGE"; or a line for each layer, "NAME: FLAGS" or "NAME refused: REASON", and
 * one for each note, "note: TEXT". Keeps the model in the scratch folder. */
const char *layers_with(message model, pg_model_options options);
const char *layers_of(const char *notation);

/* A model in the notation, and a part of what the reader must find. */
typedef struct {
  const char *model, *found;
} example;
#define EXPECT_EXAMPLES(...)                                                                       \
  do {                                                                                             \
    const example examples[] = {__VA_ARGS__};                                                      \
    expect_examples(examples, COUNT(examples));                                                    \
  } while (0)
void expect_examples(const example *examples, size_t count);

/* The folders of ONNX's own test cases that match a glob pattern. Skips the test without them. */
words onnx_test_cases(const char *glob);

#endif
