/* The build id of a module that this process has loaded. Safe in a probe. */
#pragma once

#include <link.h>
#include <stdint.h>
#include <string.h>

static inline size_t note_round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Returns its size, which is 0 if there is none. */
static inline size_t build_id_find(uintptr_t bias, const ElfW(Phdr) * segments, size_t count,
                                   const uint8_t **bytes)
{
    for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
        if (segment->p_type != PT_NOTE)
            continue;
        const uint8_t *notes = (const uint8_t *)(bias + segment->p_vaddr);
        size_t unit = segment->p_align > sizeof(ElfW(Word)) ? segment->p_align : sizeof(ElfW(Word));
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
            size_t payload = note_round_up(at + sizeof *note + note->n_namesz, unit);
            at = note_round_up(payload + note->n_descsz, unit);
            if (note->n_type == NT_GNU_BUILD_ID && at <= segment->p_memsz &&
                strcmp((const char *)(note + 1), ELF_NOTE_GNU) == 0) {
                *bytes = notes + payload;
                return note->n_descsz;
            }
        }
    }
    return 0;
}
