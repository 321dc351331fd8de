/* Finds the voids: the connected components of empty cells that the outside cannot reach. A component's mark
 * is at first its vxl_contact flags. */
#pragma once

#include "volume/connectivity.h"
#include "voxelize/solid/borders.h"
#include "voxelize/solid/scanlines.h"
#include "voxelize/solid/surface_reader.h"

/* These two run on any thread, so they set no message. */
vxl_status vxl_label_empty_cells(const vxl_fill_range *range, const vxl_rows *inside,
                                 const vxl_surface_voxels *surface, vxl_labels *labels);
vxl_status vxl_describe_empty_cells(const vxl_borders *borders, const vxl_cube *cube,
                                    const vxl_labels *labels, vxl_components *components);

/* Once all cubes are added, marks the components that are enclosed, and returns all the contacts that those
 * have. */
uint8_t vxl_mark_voids(vxl_connectivity *voids);
