target_sources(voxelizer_objects PRIVATE
    decode.c textures.c)
