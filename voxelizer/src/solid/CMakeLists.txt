target_sources(voxelizer_objects PRIVATE
    beyond.c descent.c filler.c lodgers.c pockets.c rows.c solid.c spaces.c surface.c survey.c tint.c tree.c
    shell/backs.c shell/bodies.c shell/box_tree.c shell/caps.c shell/cavities.c shell/cracks.c shell/edges.c
    shell/exposure.c shell/gaps.c shell/loops.c shell/mates.c shell/neighbours.c shell/parts.c shell/runs.c
    shell/shell.c shell/weld.c)
