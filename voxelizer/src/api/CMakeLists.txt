target_sources(voxelizer_objects PRIVATE
    bake.c convert.c job.c)
