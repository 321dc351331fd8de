/* Growable arrays for nodes and tiles. The viewer ends if memory for one runs out. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct word_list {
    uint32_t *at;
    size_t count, capacity;
} word_list;

/* Makes room for `more` in a list with those three fields. */
#define RESERVE(list, more)                                                                                  \
    reserve_list(&(list).at, &(list).capacity, (list).count + (more), sizeof *(list).at)
#define PUSH(list, value) (RESERVE(list, 1), (list).at[(list).count++] = (value))
void reserve_list(void *pointer_to_data, size_t *capacity, size_t count, size_t each);

/* Returns the index of the first of the new words. */
size_t append_words(word_list *list, const uint32_t *words, size_t count);

_Noreturn void exit_out_of_memory(void);
