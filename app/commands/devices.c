#include "commands/commands.h"
#include "report/output.h"
#include "report/text.h"
#include "setup.h"

static void print_device(const ws_device_info *device, bool is_default, bool json)
{
    if (json) {
        output_json(json_device_event(
            "device", NULL, device,
            json_pack("{so sb sI sI sb}", "driver", json_text(device->driver), "gpu",
                      device->is_gpu, "compute_units", (json_int_t)device->compute_units,
                      "memory_bytes", (json_int_t)device->memory_bytes, "default", is_default)));
        return;
    }
    if (device->id == 0)
        output_line("  ID  Back end  Units      Memory  Device (* is used by default)");
    output_line("%c %2zu  %-8s  %5u  %10s  %s [%s]", is_default ? '*' : ' ', device->id,
                ws_backend_name(device->backend), device->compute_units,
                format_bytes(device->memory_bytes).text, device->name, device->driver);
}

static void print_problem(ws_context *ctx, ws_backend backend, bool json)
{
    const char *problem = ws_backend_problem(ctx, backend);
    if (problem && json)
        output_json(json_pack("{ss ss so}", "event", "missing", "backend", ws_backend_name(backend),
                              "reason", json_text(problem)));
    else if (problem)
        output_line("%s is missing: %s", ws_backend_name(backend), problem);
}

static int run(const cli_args *args)
{
    setup s;
    int result = setup_open(&s, args);
    if (result == EXIT_DONE) {
        const ws_device_info *device;
        bool has_gpu = false;
        for (size_t id = 0; (device = ws_find_device(s.ctx, s.backend, id)); id++) {
            has_gpu |= device->is_gpu;
            print_device(device, has_gpu ? device->is_gpu : id == 0 || s.backend != WS_BACKEND_AUTO,
                         s.json);
        }
        for (ws_backend b = WS_BACKEND_CUDA; s.backend == WS_BACKEND_AUTO && ws_backend_name(b);
             b++)
            print_problem(s.ctx, b, s.json);
    }
    setup_close(&s);
    return result;
}

static const cli_option options[] = {BACKEND_OPTION, OUTPUT_OPTIONS, {0}};

const cli_command devices_command = {
    .name = "devices",
    .summary = "list the devices found, and say why a back end is missing",
    .usage = "[OPTIONS]",
    .about =
        "Lists each GPU once, then the CPU, then other OpenCL devices. With --backend it lists\n"
        "that back end alone. The numbers are what --devices takes with the same --backend.",
    .example = "warpsift devices --backend opencl",
    .options = options,
    .run = run,
};
