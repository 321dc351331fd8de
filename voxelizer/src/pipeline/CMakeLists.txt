target_sources(voxelizer_objects PRIVATE
    area_bound.c cursor.c grid.c paint.c placement.c polygon.c region.c strays.c triangles.c voxels.c walk.c)
