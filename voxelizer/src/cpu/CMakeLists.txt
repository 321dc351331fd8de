target_sources(voxelizer_objects PRIVATE
    backend.c bins.c crew.c deal.c)
