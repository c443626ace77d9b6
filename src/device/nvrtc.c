#include "device/nvrtc.h"

#include <stdio.h>
#include <string.h>

#include "base/os.h"
#include "device/backend.h"

typedef int size_getter(void *program, size_t *bytes);
typedef int data_getter(void *program, char *data);

static bool fetch(ws_blob *out, void *program, size_getter *get_size, data_getter *get_data)
{
    size_t bytes = 0;
    char *room = get_size(program, &bytes) == 0 ? ws_blob_extend(out, bytes) : NULL;
    return room && get_data(program, room) == 0;
}

ws_status ws_nvrtc_compile(ws_error *error, const ws_nvrtc *nvrtc, ws_blob *binary,
                           const char *text, u32 arch)
{
    int target = nvrtc->archs[0];
    for (int i = 0; i < nvrtc->arch_count && nvrtc->archs[i] <= (int)arch; i++)
        target = nvrtc->archs[i];
    bool exact = target == (int)arch;
    char architecture[48];
    snprintf(architecture, sizeof architecture, "-arch=%s_%d", exact ? "sm" : "compute", target);
    /* Kernels fuse multiplies and adds only where they say so. */
    const char *const options[] = {architecture, "-fmad=false"};

    void *program = NULL;
    if (nvrtc->nvrtcCreateProgram(&program, text, "kernel", 0, NULL, NULL) != 0)
        return ws_out_of_memory(error);
    bool ok = nvrtc->nvrtcCompileProgram(program, WS_COUNT(options), options) == 0 &&
              (exact ? fetch(binary, program, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN)
                     : fetch(binary, program, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX));
    ws_status status = WS_OK;
    if (!ok) {
        ws_blob log = {0};
        fetch(&log, program, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog);
        status = ws_compile_failure(error, "NVRTC", ws_blob_text(&log));
        ws_blob_free(&log);
    }
    nvrtc->nvrtcDestroyProgram(&program);
    return status;
}

/* NVRTC opens its builtins by name, which fails in a folder that the loader does not search,
 * unless they are loaded already. */
static void preload_builtins(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return;
    ws_blob pattern = {0}, paths = {0};
    ws_blob_printf(&pattern, "%.*s/libnvrtc-builtins.so.*", (int)(slash - path), path);
    ws_find_paths(&paths, ws_blob_text(&pattern));
    ws_error ignored;
    if (paths.bytes)
        ws_library_load(&ignored, NULL, paths.data, NULL, 0);
    ws_blob_free(&pattern);
    ws_blob_free(&paths);
}

static bool load(ws_error *error, ws_nvrtc *nvrtc, const char *path)
{
    static const ws_symbol symbols[] = {
#define X(name, parameters) {#name, offsetof(ws_nvrtc, name)},
        NVRTC_FUNCTIONS(X)
#undef X
    };
    preload_builtins(path);
    return ws_library_load(error, nvrtc, path, symbols, WS_COUNT(symbols));
}

static bool prove(ws_error *error, ws_nvrtc *nvrtc, int driver_version, u32 oldest_arch)
{
    if (nvrtc->nvrtcVersion(&nvrtc->major, &nvrtc->minor) != 0 ||
        nvrtc->nvrtcGetNumSupportedArchs(&nvrtc->arch_count) != 0 || nvrtc->arch_count < 1 ||
        nvrtc->arch_count > (int)WS_COUNT(nvrtc->archs) ||
        nvrtc->nvrtcGetSupportedArchs(nvrtc->archs) != 0)
        return ws_fail(error, false, "NVRTC does not say what it supports");
    if (nvrtc->major > driver_version / 1000)
        return ws_fail(error, false, "NVRTC %d is too new for this driver, which is for CUDA %d",
                       nvrtc->major, driver_version / 1000);
    if (nvrtc->archs[0] > (int)oldest_arch)
        return ws_fail(error, false, "NVRTC %d starts at sm_%d, but a GPU here is sm_%u",
                       nvrtc->major, nvrtc->archs[0], oldest_arch);
    ws_blob binary = {0};
    ws_status status =
        ws_nvrtc_compile(error, nvrtc, &binary, "__global__ void trial() {}", oldest_arch);
    ws_blob_free(&binary);
    return status == WS_OK;
}

static void list_candidates(ws_blob *paths)
{
    static const struct {
        const char *variable; /* that holds the start of the path */
        const char *folder;
    } places[] = {
        {"CUDA_HOME", "/lib64"},
        {"CUDA_PATH", "/lib64"},
        {NULL, "/usr/local/cuda*/lib64"},
        {NULL, "/opt/cuda/lib64"},
        {"CONDA_PREFIX", "/lib"},
        {"CONDA_PREFIX", "/lib/python3*/site-packages/nvidia/*/lib"},
        {"VIRTUAL_ENV", "/lib/python3*/site-packages/nvidia/*/lib"},
        {"HOME", "/.local/lib/python3*/site-packages/nvidia/*/lib"},
        {NULL, "/usr/local/lib/python3*/*-packages/nvidia/*/lib"},
    };
    static const char by_name[] = "libnvrtc.so.13\0libnvrtc.so.12";

    const char *chosen = ws_setting("WARPSIFT_NVRTC");
    if (chosen) {
        ws_blob_append(paths, chosen, strlen(chosen) + 1);
        return;
    }
    ws_blob_append(paths, by_name, sizeof by_name);
    for (size_t i = 0; i < WS_COUNT(places); i++) {
        const char *start = places[i].variable ? ws_setting(places[i].variable) : "";
        if (!start)
            continue;
        ws_blob pattern = {0};
        ws_blob_printf(&pattern, "%s%s/libnvrtc.so.[1-9][0-9]", start, places[i].folder);
        ws_find_paths(paths, ws_blob_text(&pattern));
        ws_blob_free(&pattern);
    }
}

bool ws_nvrtc_find(ws_error *error, ws_nvrtc *nvrtc, int driver_version, u32 oldest_arch)
{
    ws_blob paths = {0};
    list_candidates(&paths);
    ws_error reason = {"NVRTC, NVIDIA's kernel compiler, was not found"}, absent;
    bool found = false;
    for (size_t at = 0; at < paths.bytes && !found;) {
        const char *path = ws_blob_text(&paths) + at;
        found = load(ws_setting("WARPSIFT_NVRTC") ? &reason : &absent, nvrtc, path) &&
                prove(&reason, nvrtc, driver_version, oldest_arch);
        at += strlen(path) + 1;
    }
    ws_blob_free(&paths);
    if (!found)
        ws_error_set(error,
                     "%s; install NVRTC with `pip install %s`, or name its library in "
                     "WARPSIFT_NVRTC",
                     reason.text,
                     driver_version >= 13000 && oldest_arch >= 75 ? "nvidia-cuda-nvrtc"
                                                                  : "nvidia-cuda-nvrtc-cu12");
    return found;
}
