#include "launch/nodes/orders.h"

#include "base/containers.h"
#include "base/text.h"

const char *const TRANSPORT_CHOICE_NAMES[TRANSPORT_CHOICES] = {
    [CHOOSE_AUTO] = "auto", [CHOOSE_TCP] = "tcp", [CHOOSE_DIRECTORY] = "directory"};

enum transport_choice transport_choice_named(const char *name)
{
    for (enum transport_choice choice = 0; choice < TRANSPORT_CHOICES; choice++) {
        if (text_equal(name, TRANSPORT_CHOICE_NAMES[choice]))
            return choice;
    }
    return CHOOSE_AUTO;
}

static void add_answers(uint8_t **folded, struct cursor answer)
{
    struct cursor before = bytes_cursor(*folded);
    uint64_t sum = 0;
    uint64_t more = 0;
    cursor_varint(&before, &sum);
    cursor_varint(&answer, &more);
    ARRAY_CLEAR(*folded);
    bytes_put_varint(folded, sum + more);
}

struct tree_settings tree_settings_for(enum transport_choice transport, const char *run_folder)
{
    const char *interface = getenv(INTERFACE_VARIABLE);
    return (struct tree_settings){transport, interface && interface[0] ? interface : NULL, run_folder,
                                  add_answers};
}
