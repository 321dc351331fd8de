target_sources(voxelizer_objects PRIVATE
    mtl.c obj.c obj_chunk.c obj_count.c obj_materials.c)
