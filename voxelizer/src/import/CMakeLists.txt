target_sources(voxelizer_objects PRIVATE baked.c import.c isolate.c load.c mesh.c readers.c unsupported.c)
foreach(folder 3mf assimp containers fbx files gltf ifc images obj off ply polygons stl textures zip)
    add_subdirectory(${folder})
endforeach()
