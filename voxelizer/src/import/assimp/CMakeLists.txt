target_sources(voxelizer_objects PRIVATE read.c)
voxelizer_use_library(ASSIMP HEADER assimp/cimport.h LIBRARY assimp FOR "COLLADA, IFC2X3 and the less common formats")
if(VOXELIZER_WITH_ASSIMP)
    target_sources(voxelizer_objects PRIVATE
        animations.c collada.c collada_bindings.c collada_survey.c files.c library.c materials.c
        mesh.c open.c scene.c units.c)
    if(VOXELIZER_SANITIZE)
        # ASan looks for C++'s throw only when the program starts, and aborts if a library loaded later throws.
        target_link_libraries(voxelizer PRIVATE -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
    endif()
endif()
