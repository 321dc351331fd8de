target_sources(voxelizer_objects PRIVATE
    convert.c job.c)
