#include "base/blob.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *ws_blob_extend(ws_blob *blob, size_t bytes)
{
    if (blob->failed || bytes > SIZE_MAX / 4 - blob->bytes) {
        blob->failed = true;
        return NULL;
    }
    size_t needed = blob->bytes + bytes + 1;
    if (!blob->data || needed > blob->capacity) {
        size_t capacity = ws_max(needed, 2 * blob->capacity);
        void *data = realloc(blob->data, capacity);
        if (!data) {
            blob->failed = true;
            return NULL;
        }
        blob->data = data;
        blob->capacity = capacity;
    }
    u8 *room = (u8 *)blob->data + blob->bytes;
    memset(room, 0, bytes + 1);
    blob->bytes += bytes;
    return room;
}

void ws_blob_append(ws_blob *blob, const void *data, size_t bytes)
{
    void *room = ws_blob_extend(blob, bytes);
    if (room && bytes)
        memcpy(room, data, bytes);
}

void ws_blob_printf(ws_blob *blob, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *room = ws_blob_extend(blob, length);
    if (!room)
        return;
    va_start(args, format);
    vsnprintf(room, length + 1, format, args);
    va_end(args);
}

void ws_blob_free(ws_blob *blob)
{
    free(blob->data);
    *blob = (ws_blob){0};
}
