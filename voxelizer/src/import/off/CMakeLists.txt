target_sources(voxelizer_objects PRIVATE
    off.c off_colours.c)
