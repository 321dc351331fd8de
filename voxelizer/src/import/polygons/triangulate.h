/* Triangles that cover a polygon and nothing else. */
#pragma once

#include "base/context.h"

enum { VXL_MAX_CONCAVE_CORNERS = 65536 };

/* Whether the fan from the first corner never folds back. `corners` index `points`, which are x, y, z. */
bool vxl_fan_covers_polygon(const double *points, const uint32_t *corners, size_t count);

/* Writes count - 2 triangles, as places in `corners`, wound like the polygon. One that crosses itself gets
 * triangles too, but they may cover more. False if memory runs out. */
bool vxl_triangulate(const double *points, const uint32_t *corners, uint32_t count, uint32_t (*triangles)[3]);
