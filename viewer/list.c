#include "list.h"

#include "notice.h"

#include <stdlib.h>
#include <string.h>

_Noreturn void exit_out_of_memory(void) {
    notify("error", "out of memory; a smaller --memory loads less");
    _Exit(EXIT_FAILURE);
}

void reserve_list(void *pointer_to_data, size_t *capacity, size_t count, size_t each) {
    if (count <= *capacity)
        return;
    void *data = NULL;
    memcpy(&data, pointer_to_data, sizeof data);
    *capacity = count + count / 2;
    if (*capacity > SIZE_MAX / each || !(data = realloc(data, *capacity * each)))
        exit_out_of_memory();
    memcpy(pointer_to_data, &data, sizeof data);
}

size_t append_words(word_list *list, const uint32_t *words, size_t count) {
    RESERVE(*list, count);
    memcpy(list->at + list->count, words, count * sizeof *words);
    list->count += count;
    return list->count - count;
}
