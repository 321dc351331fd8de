voxelizer_add_shaders(viewer_shaders
    SHADERS trace.comp light.comp compose.comp model.vert model.frag shadow.frag canvas.vert canvas.frag
    PARTS pass.glsl pixels.glsl voxels.glsl shading.glsl slice.glsl model_colour.glsl)
