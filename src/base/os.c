/* os.h on Linux. */
#include "base/os.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double ws_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double ws_process_seconds(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double ws_thread_seconds(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void ws_sleep(double seconds)
{
    struct timespec time = {.tv_sec = (time_t)seconds};
    time.tv_nsec = (long)(1e9 * (seconds - (double)time.tv_sec));
    nanosleep(&time, NULL);
}

const char *ws_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Copies the rest of the first line of a kernel file that starts with the label. */
static bool read_field(char *value, size_t value_bytes, const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[512];
    const char *rest = NULL;
    while (!rest && fgets(line, sizeof line, file)) {
        /* A label that opens with a colon may follow a number. */
        const char *start = line + (*label == ':' ? strspn(line, "0123456789") : 0);
        if (strncmp(start, label, strlen(label)) == 0)
            rest = start + strlen(label);
    }
    fclose(file);
    if (rest) {
        rest += strspn(rest, " \t:");
        snprintf(value, value_bytes, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    return rest != NULL;
}

static u64 read_number(const char *path, const char *label, u64 otherwise)
{
    char text[32], *end = text;
    u64 value = read_field(text, sizeof text, path, label) ? strtoull(text, &end, 10) : 0;
    return end == text ? otherwise : value;
}

u32 ws_processor_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (u32)count : 1;
}

void ws_processor_name(char *name, size_t name_bytes)
{
    if (!read_field(name, name_bytes, "/proc/cpuinfo", "model name"))
        snprintf(name, name_bytes, "CPU");
}

/* The two versions of control groups. */
static const struct group_files {
    const char *label, *root, *limit, *used;
} group_files[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
};

/* Containers and Slurm jobs are limited by their own group or by any above it. */
static u64 group_room(const struct group_files *files, bool counts_used)
{
    char group[512], path[640];
    u64 free_bytes = UINT64_MAX;
    if (!read_field(group, sizeof group, "/proc/self/cgroup", files->label))
        return free_bytes;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", files->root, group, files->limit);
        const u64 limit = read_number(path, "", UINT64_MAX);
        snprintf(path, sizeof path, "%s%s/memory.stat", files->root, group);
        const u64 used = counts_used ? read_number(path, files->used, 0) : 0;
        free_bytes = ws_min(free_bytes, limit - ws_min(limit, used));
    }
    return free_bytes;
}

static u64 within_groups(u64 bytes, bool counts_used)
{
    for (size_t i = 0; i < WS_COUNT(group_files); i++)
        bytes = ws_min(bytes, group_room(&group_files[i], counts_used));
    return bytes;
}

u64 ws_host_memory_bytes(void)
{
    return within_groups((u64)sysconf(_SC_PHYS_PAGES) * (u64)sysconf(_SC_PAGESIZE), false);
}

u64 ws_host_free_bytes(void)
{
    return within_groups(1024 * read_number("/proc/meminfo", "MemAvailable", WS_MIB), true);
}

void *ws_pages_allocate(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

void ws_pages_free(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}

bool ws_library_load(ws_error *error, void *table, const char *path, const ws_symbol *symbols,
                     size_t count)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return ws_fail(error, false, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return ws_fail(error, false, "%s is too old: it lacks %s", path, symbols[i].name);
        memcpy((u8 *)table + symbols[i].offset, &function, sizeof function);
    }
    return true;
}

void ws_find_paths(ws_blob *paths, const char *pattern)
{
    glob_t matches = {0};
    if (glob(pattern, 0, NULL, &matches) == 0)
        for (size_t i = matches.gl_pathc; i-- > 0;)
            ws_blob_append(paths, matches.gl_pathv[i], strlen(matches.gl_pathv[i]) + 1);
    globfree(&matches);
}

bool ws_file_read(ws_blob *contents, const char *path, size_t limit_bytes)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat about;
    bool ok =
        fstat(file, &about) == 0 && S_ISREG(about.st_mode) && (u64)about.st_size <= limit_bytes;
    void *room = ok ? ws_blob_extend(contents, (size_t)about.st_size) : NULL;
    ok = room && read(file, room, (size_t)about.st_size) == about.st_size;
    close(file);
    return ok;
}

static void create_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

#define DRAFT_ENDING ".ws-draft-"

/* A draft's name is random and is claimed with O_EXCL, which NFS honours too. A process number
 * would not do: other hosts and other containers use the same ones. */
bool ws_file_replace(const char *path, const void *data, size_t bytes)
{
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s" DRAFT_ENDING "XXXXXX", path) >= (int)sizeof draft)
        return false;
    create_folders(draft);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;
    bool ok = write(file, data, bytes) == (ssize_t)bytes;
    ok = close(file) == 0 && ok && rename(draft, path) == 0;
    if (!ok)
        unlink(draft);
    return ok;
}

void ws_file_sweep_drafts(const char *path, u32 older_by_seconds)
{
    char folder_path[PATH_MAX];
    struct stat fresh, draft;
    snprintf(folder_path, sizeof folder_path, "%s", path);
    DIR *folder = stat(path, &fresh) == 0 ? opendir(dirname(folder_path)) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (fnmatch("*" DRAFT_ENDING "??????", entry->d_name, 0) == 0 &&
            fstatat(dirfd(folder), entry->d_name, &draft, AT_SYMLINK_NOFOLLOW) == 0 &&
            draft.st_mtime < fresh.st_mtime - (time_t)older_by_seconds)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}
