target_sources(voxelizer_objects PRIVATE
    checksum.c context.c conveyor.c decimal.c file.c fork_lock.c gzip.c input.c json.c library.c list.c mapping.c
    parallel.c spool.c stream.c table.c text.c thread.c worker.c)
