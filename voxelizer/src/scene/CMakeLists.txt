target_sources(voxelizer_objects PRIVATE
    animation.c axes.c contents.c deindex.c dual_quaternions.c extremes.c instances.c measure.c merge.c
    mesh.c mipmaps.c patches.c pose.c scene.c skinning.c texel_needs.c texture.c baked/check.c baked/read.c
    baked/write.c)
