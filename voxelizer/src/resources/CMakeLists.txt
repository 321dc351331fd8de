target_sources(voxelizer_objects PRIVATE
    context.c devices.c)
