/* Bytes that grow. A zeroed buffer is empty; running out of memory sets `failed` for good. */
#ifndef APP_BUFFER_H
#define APP_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct buffer {
    char *data; /* ends with an extra NUL; NULL if nothing was ever added */
    size_t bytes, room;
    bool failed;
} buffer;

/* Never NULL. */
const char *buffer_text(const buffer *b);

void buffer_append(buffer *b, const char *data, size_t bytes);
__attribute__((format(printf, 2, 3))) void buffer_printf(buffer *b, const char *format, ...);

/* Puts `text` in place of `bytes` bytes from `at`. */
void buffer_replace(buffer *b, size_t at, size_t bytes, const char *text);

bool buffer_equals(const buffer *a, const buffer *b);

/* Leaves it zeroed. */
void buffer_free(buffer *b);

#endif
