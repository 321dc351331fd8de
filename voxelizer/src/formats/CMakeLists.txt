target_sources(voxelizer_objects PRIVATE
    formats.c nrrd.c numpy.c reading.c replacing.c schem.c svo.c vdb.c writing.c zip.c
    binvox/read.c binvox/write.c
    glb/faces.c glb/write.c
    ply/recognise.c ply/write.c
    svoz/chunk.c svoz/chunker.c svoz/colours.c svoz/directory.c svoz/masks.c svoz/pack.c svoz/read.c svoz/runs.c
    svoz/write.c
    vox/parse.c vox/read.c vox/write.c)
