#include "formats/writer.h"

#include <math.h>
#include <string.h>

#include "formats/decimal.h"
#include "formats/npy.h"
#include "replacement.h"

#define MAX_RECORD_BYTES 128

/* By hand, since jansson is slow for millions of lines and would not keep the digits. */
static char *write_json(char *to, const array *values, uint64_t i, bool are_indices)
{
    const bool is_string = type_is_float(values->type)
                               ? !isfinite(array_value(values, i))
                               : type_bytes(values->type) == 8 && !are_indices;
    const char *quote = is_string ? "\"" : "";
    to = stpcpy(stpcpy(to, "{\"event\":\"value\",\"value\":"), quote);
    to = decimal_write(to, array_bits(values, i), values->type);
    return stpcpy(stpcpy(to, quote), "}");
}

bool array_write(int fd, const array *values, array_style style)
{
    char block[1 << 16], *to = block;
    if (style.form == FORM_NPY) {
        npy_make_header(block, values, style.is_scalar);
        return write_all(fd, block, NPY_HEADER_BYTES) &&
               write_all(fd, values->items, values->count * type_bytes(values->type));
    }
    for (uint64_t i = 0; i < values->count; i++) {
        to = style.form == FORM_JSON ? write_json(to, values, i, style.are_indices)
                                     : decimal_write(to, array_bits(values, i), values->type);
        *to++ = '\n';
        if (to > block + sizeof block - MAX_RECORD_BYTES) {
            if (!write_all(fd, block, (size_t)(to - block)))
                return false;
            to = block;
        }
    }
    return write_all(fd, block, (size_t)(to - block));
}
