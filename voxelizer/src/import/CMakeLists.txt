target_sources(voxelizer_objects PRIVATE baked.c import.c isolate.c load.c mesh.c readers.c)
foreach(folder 3mf assimp containers fbx files gltf ifc images obj off ply polygons stl textures)
    add_subdirectory(${folder})
endforeach()
