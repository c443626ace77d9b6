/* A GPU's power draw, from NVML where that is installed. */
#include <stdio.h>

#include "base/os.h"
#include "device/device.h"

typedef struct nvml {
    int (*start)(void);
    int (*stop)(void);
    int (*find)(const char *pci_address, void **device);
    int (*read_milliwatts)(void *device, unsigned *milliwatts);
} nvml;

double ws_device_watts(const ws_device *dev)
{
    static const ws_symbol symbols[] = {
        {"nvmlInit_v2", offsetof(nvml, start)},
        {"nvmlShutdown", offsetof(nvml, stop)},
        {"nvmlDeviceGetHandleByPciBusId_v2", offsetof(nvml, find)},
        {"nvmlDeviceGetPowerUsage", offsetof(nvml, read_milliwatts)},
    };
    nvml api;
    ws_error ignored;
    if (!dev->nvidia_arch ||
        !ws_library_load(&ignored, &api, "libnvidia-ml.so.1", symbols, WS_COUNT(symbols)) ||
        api.start() != 0)
        return 0;
    char address[32];
    snprintf(address, sizeof address, "%08x:%02x:%02x.0", dev->pci.domain, dev->pci.bus,
             dev->pci.slot);
    void *device = NULL;
    unsigned milliwatts = 0;
    if (api.find(address, &device) != 0 || api.read_milliwatts(device, &milliwatts) != 0)
        milliwatts = 0;
    api.stop();
    return milliwatts / 1000.0;
}
