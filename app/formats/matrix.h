/* Sparse matrices on the host: entries in any order, and the compressed rows made from them. */
#ifndef APP_FORMATS_MATRIX_H
#define APP_FORMATS_MATRIX_H

#include "formats/array.h"

typedef enum symmetry {
    GENERAL,
    SYMMETRIC,
    SKEW_SYMMETRIC
} symmetry;

/* Counted from 0. Unless the symmetry is general, one off the diagonal stands for two. */
typedef struct entry_list {
    uint64_t row_count, column_count;
    symmetry symmetry;
    array rows, columns, values;
} entry_list;

/* Entries that repeat a place stay apart, and a product adds them. */
typedef struct matrix {
    uint64_t row_count, column_count;
    array offsets, columns, values;
} matrix;

/* The narrowest type that holds the number. */
static inline ws_type index_type(uint64_t most)
{
    return most <= UINT32_MAX ? WS_U32 : WS_U64;
}

/* These two return false, and say nothing, if memory runs out. The result must be freed even so. */
bool matrix_compress(matrix *m, const entry_list *entries);
/* The matrix has one row or one column. */
bool matrix_flatten(array *vector, const matrix *m);

ws_csr matrix_as_csr(const matrix *m);
void matrix_free(matrix *m);

#endif
