target_sources(voxelizer_objects PRIVATE
    area_bound.c cursor.c footprint.c grid.c paint.c placement.c polygon.c precision.c region.c strays.c
    triangles.c voxels.c walk.c)
