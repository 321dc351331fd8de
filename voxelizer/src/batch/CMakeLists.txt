target_sources(voxelizer_objects PRIVATE
    crew.c destination.c file_name.c job.c json_file.c keys.c model.c one_file.c patterns.c record.c run.c sources.c
    statistics.c worker.c
    tiles/content.c tiles/hierarchy.c tiles/layout.c tiles/options.c tiles/plan.c tiles/read.c tiles/sweep.c
    tiles/tile_dice.c tiles/tileset.c tiles/tree.c tiles/units.c tiles/windows.c)
