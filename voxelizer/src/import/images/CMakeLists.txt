target_sources(voxelizer_objects PRIVATE
    bc.c bc7.c bmp.c dds.c decoding.c exr.c exr_header.c hdr.c images.c jpeg.c pixels.c png.c pnm.c stb.c tga.c tiff.c
    tiff_pixels.c tiff_tags.c webp.c)

voxelizer_use_library(PNG HEADER png.h LIBRARY png16 png FOR "reading large PNG images faster, in less memory")
voxelizer_use_library(JPEG HEADER jpeglib.h LIBRARY jpeg FOR "reading large JPEG images faster, in less memory")
voxelizer_use_library(WEBP HEADER webp/decode.h LIBRARY webp FOR "WebP images")
voxelizer_use_library(TIFF HEADER tiffio.h LIBRARY tiff FOR "TIFF images")
voxelizer_use_library(OPENEXR HEADER ImfCRgbaFile.h HEADER_SUFFIXES OpenEXR LIBRARY OpenEXR FOR "EXR images")
