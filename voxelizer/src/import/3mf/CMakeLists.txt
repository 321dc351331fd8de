target_sources(voxelizer_objects PRIVATE
    atlas.c blend.c displays.c extensions.c filaments.c layers.c looks.c materials.c meshes.c model.c
    nodes.c objects.c package.c paint.c pictures.c properties.c read.c references.c slicers.c values.c)
