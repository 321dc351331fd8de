target_sources(voxelizer_objects PRIVATE
    keep_list.c label_dice.c labels.c outliers.c selection.c)
