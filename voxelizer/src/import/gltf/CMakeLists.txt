target_sources(voxelizer_objects PRIVATE
    accessor.c animations.c document.c extract.c materials.c nodes.c plain.c primitives.c read.c)
