target_sources(voxelizer_objects PRIVATE
    mtl.c mtl_map.c obj.c obj_chunk.c obj_count.c obj_materials.c)
