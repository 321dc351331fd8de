# The optional libraries of readers and decoders. Code that needs one tests for its macro VXL_<NAME>_FILE.
voxelizer_use_library(ASSIMP HEADER assimp/cimport.h LIBRARY assimp FOR "COLLADA, IFC2X3 and the less common formats")
voxelizer_use_library(EXPAT HEADER expat.h LIBRARY expat FOR "3MF and other XML")
voxelizer_use_library(ZIP HEADER zip.h LIBRARY zip FOR "3MF and .zip archives")
voxelizer_use_library(MESHOPT HEADER meshoptimizer.h LIBRARY meshoptimizer FOR "glTF that is compressed with meshopt")
voxelizer_use_draco()
voxelizer_use_library(LZF HEADER lzf.h HEADER_SUFFIXES liblzf LIBRARY lzf FOR "compressed PCD point clouds")
voxelizer_use_later_library(LASZIP SONAME liblaszip.so.8 FOR "LAZ point clouds")
voxelizer_use_library(PNG HEADER png.h LIBRARY png16 png FOR "reading large PNG images faster, in less memory")
voxelizer_use_library(JPEG HEADER jpeglib.h LIBRARY jpeg FOR "reading large JPEG images faster, in less memory")
voxelizer_use_library(WEBP HEADER webp/decode.h LIBRARY webp FOR "WebP images")
voxelizer_use_library(TIFF HEADER tiffio.h LIBRARY tiff FOR "TIFF images")
voxelizer_use_library(OPENEXR HEADER ImfCRgbaFile.h HEADER_SUFFIXES OpenEXR LIBRARY OpenEXR FOR "EXR images")

# Every C file below this folder is part of the library, so a new reader needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(NOT VOXELIZER_WITH_ASSIMP)
    list(FILTER sources EXCLUDE REGEX "/import/assimp/[^/]*$")
    list(APPEND sources assimp/read.c) # which then refuses Assimp's formats by name
elseif(VOXELIZER_SANITIZE)
    # ASan looks for C++'s throw only when the program starts, and aborts if a library loaded later throws.
    target_link_libraries(voxelizer PRIVATE -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()
target_sources(voxelizer_objects PRIVATE ${sources})
