target_sources(voxelizer_objects PRIVATE
    off.c)
