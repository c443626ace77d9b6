/* The devices' temperature and power. A thread of its own takes the readings, since a driver can
 * take seconds over one; no call here waits for it. */
#ifndef APP_REPORT_SENSORS_H
#define APP_REPORT_SENSORS_H

#include "report/snapshot.h"

void sensors_add(size_t device, const ws_device_info *info);
/* Nothing is read before the first call. Later ones do nothing. */
void sensors_start(void);
/* Gives each device its latest readings. */
void sensors_fill(snapshot *copy);

#endif
