#include "buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(buffer *b, size_t more)
{
    if (b->failed)
        return false;
    if (b->data && b->bytes + more < b->room)
        return true;
    const size_t room = 2 * b->bytes + more + 64;
    char *data = realloc(b->data, room);
    b->failed = !data;
    if (data) {
        b->data = data;
        b->room = room;
        data[b->bytes] = '\0';
    }
    return data != NULL;
}

const char *buffer_text(const buffer *b)
{
    return b->data ? b->data : "";
}

void buffer_append(buffer *b, const char *data, size_t bytes)
{
    if (!make_room(b, bytes))
        return;
    memcpy(b->data + b->bytes, data, bytes);
    b->bytes += bytes;
    b->data[b->bytes] = '\0';
}

void buffer_printf(buffer *b, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int bytes = vasprintf(&text, format, args);
    va_end(args);
    if (bytes < 0) {
        b->failed = true;
        return;
    }
    buffer_append(b, text, (size_t)bytes);
    free(text);
}

void buffer_replace(buffer *b, size_t at, size_t bytes, const char *text)
{
    const size_t length = strlen(text);
    if (!make_room(b, length))
        return;
    memmove(b->data + at + length, b->data + at + bytes, b->bytes - at - bytes);
    memcpy(b->data + at, text, length);
    b->bytes = b->bytes - bytes + length;
    b->data[b->bytes] = '\0';
}

bool buffer_equals(const buffer *a, const buffer *b)
{
    return a->bytes == b->bytes && memcmp(buffer_text(a), buffer_text(b), a->bytes) == 0;
}

void buffer_free(buffer *b)
{
    free(b->data);
    *b = (buffer){0};
}
