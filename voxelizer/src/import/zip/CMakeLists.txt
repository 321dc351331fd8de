target_sources(voxelizer_objects PRIVATE read.c)
