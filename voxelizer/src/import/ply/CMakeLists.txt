target_sources(voxelizer_objects PRIVATE
    ply.c ply_materials.c ply_syntax.c)
