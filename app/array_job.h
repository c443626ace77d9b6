/* What sort, scan, reduce and spmv share: their options, the device, reading, and the result. */
#ifndef APP_ARRAY_JOB_H
#define APP_ARRAY_JOB_H

#include "formats/input.h"
#include "formats/writer.h"
#include "setup.h"

// clang-format off
#define TYPE_OPTION {"type", 0, "TYPE", "u32, i32, u64, i64, f32 or f64 (what the input holds)"}
#define ARRAY_OPTIONS \
    {"output", 'o', "FILE", "write there: .npy if the name ends so, else text"}, \
    BACKEND_OPTION, \
    {"devices", 'd', "N", "a device number from `warpsift devices`"}, \
    OUTPUT_OPTIONS
// clang-format on

typedef struct array_job {
    const cli_args *args;
    setup setup;
    ws_queue *queue;       /* takes host arrays */
    uint64_t memory_bytes; /* the host's */
    ws_type type;          /* from --type, or f64 */
    bool has_type;
    array values; /* the input, and in the end the result */
    array_style style;
} array_job;

/* Opens the device, lets `work` fill job->values, and writes them. Both return an exit status. */
int array_job_run(const cli_args *args, int (*work)(array_job *job));

/* Operand number `place`, or NULL. */
const char *array_job_operand(const array_job *job, size_t place);

/* These return false after saying what is wrong, which is the input's fault. */

/* .npy or text, whatever the file's name. */
bool array_read(array *values, input *in, const ws_type *type);

/* Reads the first operand, or stdin, into job->values. */
bool array_job_read(array_job *job);

bool array_job_create(const array_job *job, array *a, ws_type type, uint64_t count);

/* Widens 32-bit integers unless --type chose them. Then warns if the sum of the first n items will
 * wrap, for any n from `shortest` to `longest`. */
bool array_job_prepare_sums(array_job *job, uint64_t shortest, uint64_t longest);

#endif
