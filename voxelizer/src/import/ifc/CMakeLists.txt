target_sources(voxelizer_objects PRIVATE
    classes.c converted.c converter.c measures.c products.c program.c read.c step.c strings.c)
