// Lengthens lists, and keeps the arguments of the passes over them up to date. Needs common.glsl.

const uint NO_ROOM = 0xFFFFFFFFu;

// Takes `count` places at the list's end, and returns the first, or NO_ROOM.
uint append(uint list, uint count) {
    uint first = atomicAdd(lists[list].count, count), end = first + count;
    if (end > lists[list].capacity || end < first) {
        totals.overflow = 1u;
        return NO_ROOM;
    }
    uint per_group = VXL_GROUP_SIZE * lists[list].dispatches;
    uint groups = (end + per_group - 1u) / per_group;
    if (first <= (groups - 1u) * per_group) // only one caller passes each multiple
        atomicMax(lists[list].groups[0], groups);
    return first;
}
