target_sources(voxelizer_objects PRIVATE
    accessor.c animations.c attributes.c buffers.c components.c deformers.c document.c draco.c extensions.c
    glossy.c json.c json_scan.c lazy_copy.c maps.c materials.c meshes.c meshopt.c nodes.c primitive.c read.c
    specular.c values.c)
voxelizer_use_library(MESHOPT HEADER meshoptimizer.h LIBRARY meshoptimizer FOR "glTF that is compressed with meshopt")
voxelizer_use_draco()
