/* Writing an array to stdout or a file. */
#ifndef APP_FORMATS_WRITER_H
#define APP_FORMATS_WRITER_H

#include "formats/array.h"

typedef enum array_form {
    FORM_TEXT,
    FORM_JSON,
    FORM_NPY
} array_form;

typedef struct array_style {
    array_form form;
    bool is_scalar;   /* in .npy its shape is () */
    bool are_indices; /* in JSON they are numbers, since they stay below 2^53 */
} array_style;

/* Returns false, with errno set, if a write fails. */
bool array_write(int fd, const array *values, array_style style);

#endif
