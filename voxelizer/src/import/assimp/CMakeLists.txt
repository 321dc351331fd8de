target_sources(voxelizer_objects PRIVATE
    animations.c fbx_weights.c files.c materials.c mesh.c open.c read.c
    scene.c stated_units.c stl.c units.c)
