#include "model/checkpoint/summary.h"

#include "model/checkpoint/checkpoint.h"
#include "model/checkpoint/coder.h"

static void code_summary(struct coder *coder, struct summary *summary)
{
    code_within(coder, CHECKPOINT_FORMAT, 1, CHECKPOINT_FORMAT + 1);
    CODE(coder, summary->dropped_calls);
    CODE(coder, summary->unchecked_calls);
    CODE_WITHIN(coder, summary->segment, 1, INT64_MAX);
    CODE(coder, summary->is_complete);
    CODE(coder, summary->was_resumed);
    code_bytes(coder, &summary->findings);
}

uint8_t *summary_to_bytes(const struct summary *summary)
{
    struct coder coder = coder_for_writing(NULL);
    struct summary copy = *summary;
    code_summary(&coder, &copy);
    return coder_finish(&coder);
}

struct summary summary_from_bytes(const uint8_t *bytes)
{
    struct summary summary = {0};
    if (!bytes)
        return summary;
    struct coder coder = coder_for_reading(NULL, (struct cursor){bytes, bytes + arrlen(bytes)});
    code_summary(&coder, &summary);
    coder_finish(&coder);
    if (!coder.has_failed)
        return summary;
    arrfree(summary.findings);
    return (struct summary){0};
}
