#include "debug/guest/sites.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/containers.h"
#include "base/text.h"
#include "debug/guest/modules.h"
#include "source/resolver.h"

struct site_key {
    uintptr_t site;
    const char *callee; /* the name of a kind, which is one pointer */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct resolver *resolver;
static struct {
    struct site_key key;
    struct gate_source *value;
} * known;

static void add_frames(struct gate_source **frames, const struct answer *answer, bool takes_headers)
{
    FOR_EACH (frame, answer->frames) {
        bool tells = (frame->function || frame->file) && !text_equal(frame->function, "_start");
        if (tells && (takes_headers || *frames || !frame->in_system_header))
            arrput(*frames,
                   ((struct gate_source){text_copy(frame->function), text_copy(frame->file), frame->line}));
    }
}

static struct gate_source *resolve_in(const struct own_module *module, uintptr_t instruction,
                                      const char *callee)
{
    if (!resolver)
        resolver = resolver_create();
    const struct code_address address = {module->path, module->build_id, instruction - module->bias, NULL};
    struct answer *answer = answer_create(&address, callee);
    if (callee)
        resolver_add_tail_frames(resolver, &address, answer);
    resolver_add_frames(resolver, &address, answer);
    struct gate_source *frames = NULL;
    add_frames(&frames, answer, false);
    if (!frames)
        add_frames(&frames, answer, true);
    answer_destroy(answer);
    return frames;
}

static struct gate_source *resolve(uintptr_t site, const char *callee)
{
    struct gate_source *frames = NULL;
    if (site & GATE_SITE_IS_SOURCE) {
        arrput(frames, *(const struct gate_source *)(site & ~GATE_SITE_IS_SOURCE));
        return frames;
    }
    uintptr_t instruction = site - 1;
    struct own_module *modules = own_modules_list();
    FOR_EACH (module, modules) {
        if (instruction >= module->start && instruction < module->end)
            frames = resolve_in(module, instruction, callee);
    }
    own_modules_free(modules);
    return frames;
}

const struct gate_source *site_frames(uintptr_t site, const char *callee)
{
    struct site_key key = {site, callee};
    pthread_mutex_lock(&lock);
    if (hmgeti(known, key) < 0) {
        struct gate_source *resolved = resolve(site, callee);
        hmput(known, key, resolved);
    }
    const struct gate_source *frames = hmget(known, key);
    pthread_mutex_unlock(&lock);
    return frames;
}

struct gate_source site_source(uintptr_t site, const char *callee)
{
    const struct gate_source *frames = site_frames(site, callee);
    return frames ? frames[0] : (struct gate_source){0};
}
