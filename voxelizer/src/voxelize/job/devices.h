/* Chooses the back end that a job runs on. */
#pragma once

#include "voxelize/backend.h"

/* Starts the device that the context names, if it names one, and reports a wrong name. */
vxl_status vxl_start_device(vxl_context *context);
void vxl_close_devices(vxl_context *context);
/* If both contexts name the same device, gives `to`, which has none open, the open devices of `from` and what
 * "auto" has learnt about them. */
void vxl_move_devices(vxl_context *from, vxl_context *to);

/* A job's work on one back end, which may still be starting. A job that fails must leave nothing behind,
 * since it may run again on another. */
typedef vxl_status (*vxl_device_job)(vxl_context *context, vxl_backend *backend, void *argument);

/* Runs the job on the context's device. "auto" judges its size by `spec`, and takes the CPU if that is
 * NULL. */
vxl_status vxl_run_on_device(vxl_context *context, const vxl_voxel_spec *spec, vxl_device_job job,
                             void *argument);
