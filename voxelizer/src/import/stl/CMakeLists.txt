target_sources(voxelizer_objects PRIVATE
    stl.c)
