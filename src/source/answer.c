#include "source/answer.h"

#include <inttypes.h>

#include "base/containers.h"
#include "base/text.h"

struct answer *answer_create(const struct code_address *address, const char *callee)
{
    struct answer *answer = NEW(struct answer);
    answer->module = text_printable(address->module);
    answer->build_id = text_printable(address->build_id);
    answer->offset = address->offset;
    answer->callee = text_printable(callee);
    return answer;
}

void answer_destroy(struct answer *answer)
{
    if (!answer)
        return;
    FOR_EACH (frame, answer->frames) {
        free(frame->function);
        free(frame->file);
        free(frame->text);
    }
    arrfree(answer->frames);
    free(answer->module);
    free(answer->build_id);
    free(answer->callee);
    free(answer);
}

void answer_add_frame(struct answer *answer, const struct source_frame *frame)
{
    struct source_frame copy = *frame;
    copy.function = text_printable(frame->function);
    copy.file = text_printable(frame->file);
    copy.text = text_printable(frame->text);
    arrput(answer->frames, copy);
}

char *answer_key(const struct answer *answer)
{
    /* No printable string holds a newline. */
    return text_format("%" PRIx64 "\n%s\n%s\n%s", answer->offset, answer->module, answer->build_id,
                       answer->callee ? answer->callee : "");
}
