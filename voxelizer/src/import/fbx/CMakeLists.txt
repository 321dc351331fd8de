target_sources(voxelizer_objects PRIVATE
    animations.c arrays.c binary.c blending.c copy.c curves.c geometry.c index.c instances.c keys.c layers.c
    materials.c meshes.c needed_arrays.c nodes.c objects.c polygons.c read.c reuse.c sampling.c settings.c
    shaders.c shapes.c skins.c text.c textures.c tracks.c transform.c)
