voxelizer_add_shaders(voxelizer_shaders VERSION "450 core"
    SHADERS split.comp rasterize.comp rasterize_alpha_tested.comp rasterize_thin.comp rasterize_thin_alpha_tested.comp
            list_dense_cubes.comp mark_cubes.comp mark_bricks.comp scan.comp sort.comp shade_plain.comp
            shade_textured.comp shade_alpha.comp resolve.comp label.comp build.comp pack.comp unpack.comp traverse.glsl
    PARTS rules.h common.glsl wide.glsl overlap.glsl dense_level.glsl fragment.glsl texture.glsl alpha_test.glsl
          colour.glsl rasterize.glsl shade.glsl mark.glsl)
