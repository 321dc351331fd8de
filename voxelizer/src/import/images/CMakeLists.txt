target_sources(voxelizer_objects PRIVATE
    images.c)
