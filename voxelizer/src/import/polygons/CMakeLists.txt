target_sources(voxelizer_objects PRIVATE
    centre.c soup.c soup_import.c text_parts.c triangulate.c)
