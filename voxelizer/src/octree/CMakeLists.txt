target_sources(voxelizer_objects PRIVATE
    builder.c coarse.c coarsen.c compare.c dag.c dice.c ids.c join.c leaves.c levels.c masks.c node_reader.c
    octree.c planter.c query.c scan.c store.c tally.c validate.c)
