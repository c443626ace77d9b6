/* Text with one number on each line. */
#ifndef APP_FORMATS_COLUMN_H
#define APP_FORMATS_COLUMN_H

#include "formats/input.h"

/* With a NULL type, the values are i64, u64 or f64: the first that holds them all. array_free is
 * due in any case. */
bool column_read(array *values, input *in, const ws_type *type);

#endif
