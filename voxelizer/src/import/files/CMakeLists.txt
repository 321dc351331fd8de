target_sources(voxelizer_objects PRIVATE
    allowed.c locate.c open.c)
