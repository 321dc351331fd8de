target_sources(voxelizer_objects PRIVATE
    xml.c
    zip.c)
voxelizer_use_library(EXPAT HEADER expat.h LIBRARY expat FOR "3MF and other XML")
voxelizer_use_library(ZIP HEADER zip.h LIBRARY zip FOR "3MF and .zip archives")
