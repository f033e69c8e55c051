/* Writes protocol buffers, without the generator's schema or library. */
#ifndef WIRE_H
#define WIRE_H

#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
typedef struct {
  uint8_t *bytes;
  size_t size, capacity;
} message;

void put_raw(message *to, const void *bytes, size_t size);
void put_integer(message *to, unsigned field, int64_t value);
void put_float(message *to, unsigned field, float value);
void put_text(message *to, unsigned field, const char *text);
/* Frees `part`. */
void put_message(message *to, unsigned field, message part);

message load_message(const char *path);
void save_message(const char *path, message whole);

#endif
