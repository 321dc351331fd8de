target_sources(voxelizer_objects PRIVATE
    animation.c axes.c contents.c deindex.c extremes.c instances.c measure.c mesh.c mipmaps.c pose.c scene.c
    texture.c
    assimp/animations.c assimp/fbx_weights.c assimp/files.c assimp/materials.c assimp/mesh.c assimp/open.c
    assimp/scene.c assimp/stated_units.c assimp/stl.c assimp/units.c
    baked/check.c baked/read.c baked/write.c
    gltf/accessor.c gltf/animations.c gltf/document.c gltf/extract.c gltf/materials.c gltf/nodes.c gltf/plain.c
    gltf/primitives.c gltf/read.c
    import/allowed.c import/decode.c import/import.c import/isolate.c import/locate.c import/mesh.c import/textures.c
    load/load.c load/read.c
    readers/mtl.c readers/obj.c readers/obj_chunk.c readers/obj_count.c readers/obj_materials.c
    readers/obj_text.c readers/off.c readers/ply.c readers/ply_syntax.c readers/soup.c readers/soup_import.c
    readers/stl.c readers/triangulate.c)
