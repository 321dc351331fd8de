target_sources(voxelizer_objects PRIVATE
    decode.c decode_all.c pending.c plan.c textures.c tile_faces.c tile_meshes.c tile_names.c udim.c)
