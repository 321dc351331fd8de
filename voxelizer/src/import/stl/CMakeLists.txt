target_sources(voxelizer_objects PRIVATE
    stl.c stl_binary.c stl_chunk.c stl_text.c)
