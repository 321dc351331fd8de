target_sources(voxelizer_objects PRIVATE
    centre.c soup.c soup_import.c triangulate.c)
