target_sources(voxelizer_objects PRIVATE allowed.c archives.c locate.c names.c open.c walk.c)
