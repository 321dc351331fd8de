file(GLOB passes CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.comp)
file(GLOB parts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.glsl *.h)
voxelizer_add_shaders(voxelizer_shaders VERSION "450 core" SHADERS ${passes} traverse.glsl PARTS ${parts})
