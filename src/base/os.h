/* The operating system: clocks, memory, libraries and files. With thread.h, this is all of the
 * library that a port has to replace. */
#ifndef WS_BASE_OS_H
#define WS_BASE_OS_H

#include "base/blob.h"

/* Seconds on a clock that never steps back. */
double ws_now(void);
/* Processor time of the whole process, and of this thread. */
double ws_process_seconds(void);
double ws_thread_seconds(void);
void ws_sleep(double seconds);

/* The value of an environment variable; NULL if it is unset or empty. */
const char *ws_setting(const char *name);

/* Processors that this process may run on. */
u32 ws_processor_count(void);
void ws_processor_name(char *name, size_t name_bytes);

/* These two keep within the process's control group. */
u64 ws_host_memory_bytes(void);
/* What can be taken without swapping. */
u64 ws_host_free_bytes(void);
/* Zeroed, page-aligned memory, on huge pages where possible; NULL on failure. */
void *ws_pages_allocate(size_t bytes);
void ws_pages_free(void *pages, size_t bytes);

/* One function to look up: its name, and where in a table of function pointers it goes. */
typedef struct ws_symbol {
    const char *name;
    size_t offset;
} ws_symbol;

/* Loads a shared library for good (drivers do not survive unloading) and fills the table. */
bool ws_library_load(ws_error *error, void *table, const char *path, const ws_symbol *symbols,
                     size_t count);

/* Appends the paths that match a shell pattern, each with its NUL, last in sort order first. */
void ws_find_paths(ws_blob *paths, const char *pattern);

/* Fails on anything but a regular file of at most limit_bytes. */
bool ws_file_read(ws_blob *contents, const char *path, size_t limit_bytes);
/* Creates missing folders and replaces the file by rename: readers see all of it or none. */
bool ws_file_replace(const char *path, const void *data, size_t bytes);
/* Removes the drafts that killed writers left in the folder of a file that was just replaced. Their
 * age is counted from that file's time, since a file server's clock need not agree with ours. */
void ws_file_sweep_drafts(const char *path, u32 older_by_seconds);

#endif
