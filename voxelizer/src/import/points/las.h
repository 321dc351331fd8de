/* ASPRS LAS, versions 1.0 to 1.4, and its compressed form LAZ. */
#pragma once

#include "import/points/records.h"

/* What a file's records say of its coordinates. Zeroed, they say nothing. */
typedef struct vxl_las_units {
    double horizontal, vertical; /* in metres */
    bool is_geographic;          /* x and y are angles */
} vxl_las_units;

/* las_units.c. These read a GeoTIFF key directory, and OGC well-known text of version 1 or 2. */
void vxl_read_geo_keys(const vxl_mapping *keys, vxl_las_units *units);
void vxl_read_wkt(const char *text, vxl_las_units *units);

/* From LASzip's own record. */
typedef struct vxl_laz_compression {
    uint16_t method;
    uint32_t chunk_points;
} vxl_laz_compression;

/* laz.c. `layout` is that of the records before they were compressed. */
vxl_status vxl_open_laz(const vxl_import *import, const vxl_record_layout *layout,
                        vxl_laz_compression compression, vxl_cloud_file *file);
