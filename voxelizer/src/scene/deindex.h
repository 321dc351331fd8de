/* What the library's own callers may rely on, beyond <voxelizer/deindex.h>. */
#pragma once

#include <voxelizer/deindex.h>

/* Corners are taken this many at a time. So `vertices` needs room for no more than this many beyond the
 * distinct ones. */
enum { VXL_DEINDEX_BATCH = 256 };

/* The attributes may already lie interleaved in `vertices`, if they all have `indices` as theirs. Repeated
 * and unused vertices are then removed, and the rest keep their order. */
