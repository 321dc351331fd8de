target_sources(voxelizer_objects PRIVATE
    block_colours.c blocks.c matcher.c palette.c quantize.c)
