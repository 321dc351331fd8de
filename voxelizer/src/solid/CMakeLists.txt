target_sources(voxelizer_objects PRIVATE
    beyond.c descent.c filler.c lodgers.c pockets.c rows.c solid.c spaces.c surface.c tint.c tree.c
    shell/caps.c shell/clusters.c shell/edges.c shell/field.c shell/orient.c shell/parts.c shell/patches.c
    shell/seamless.c shell/shell.c shell/stitch.c shell/untangle.c shell/weld.c)
