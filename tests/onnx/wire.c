#include "onnx/wire.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { VARINT = 0, WITH_LENGTH = 2, FOUR_BYTES = 5 };

void put_raw(message *to, const void *bytes, size_t size) {
  if (!size) return;
  if (to->size + size > to->capacity) {
    to->capacity = 2 * (to->size + size);
    to->bytes = resized(to->bytes, to->capacity, 1);
  }
  memcpy(to->bytes + to->size, bytes, size);
  to->size += size;
}

static void put_varint(message *to, uint64_t value) {
  do {
    const uint8_t byte = (uint8_t)((value & 0x7F) | (value > 0x7F ? 0x80 : 0));
    put_raw(to, &byte, 1);
  } while (value >>= 7);
}

void put_integer(message *to, unsigned field, int64_t value) {
  put_varint(to, field << 3 | VARINT);
  put_varint(to, (uint64_t)value);
}

void put_float(message *to, unsigned field, float value) {
  put_varint(to, field << 3 | FOUR_BYTES);
  put_raw(to, &value, sizeof value);
}

static void put_bytes(message *to, unsigned field, const void *bytes, size_t size) {
  put_varint(to, field << 3 | WITH_LENGTH);
  put_varint(to, size);
  put_raw(to, bytes, size);
}

void put_text(message *to, unsigned field, const char *text) {
  put_bytes(to, field, text, strlen(text));
}

void put_message(message *to, unsigned field, message part) {
  put_bytes(to, field, part.bytes, part.size);
  free(part.bytes);
}

message load_message(const char *path) {
  size_t size = 0;
  uint8_t *bytes = (uint8_t *)read_bytes(open_file(path, "rb"), &size);
  return (message){bytes, size, size};
}

void save_message(const char *path, message whole) { write_bytes(path, whole.bytes, whole.size); }
