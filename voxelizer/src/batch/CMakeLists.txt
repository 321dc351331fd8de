target_sources(voxelizer_objects PRIVATE
    crew.c destination.c file_name.c job.c json_file.c keys.c lengths.c maker.c model.c old_records.c one_file.c patterns.c readings.c record.c
    results.c run.c sources.c stamp.c statistics.c worker.c
    tiles/check.c tiles/content.c tiles/hierarchy.c tiles/layout.c tiles/master.c tiles/options.c tiles/plan.c
    tiles/read.c tiles/sweep.c tiles/tile_dice.c tiles/tileset.c tiles/tree.c tiles/units.c tiles/windows.c)
