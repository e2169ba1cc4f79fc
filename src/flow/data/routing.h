/* Takes each read, write and delete to its key's home, here or by letter. */
#pragma once

#include "flow/net/letter.h"
#include "flow/runtime.h"

/* Returns false if the program leaves the key's home to the runtime. */
bool routing_chosen_home(const struct runtime *runtime, const struct key *key, uint32_t *home);

bool routing_is_home(const struct runtime *runtime, const struct key *key);

/* Returns true if the fragment has all its inputs. Otherwise it will be among some worker's `woken`. */
bool routing_request_inputs(struct worker *worker, struct fragment *fragment);

/* Takes over the value. */
void routing_write(struct worker *worker, const struct key *key, struct parlens_flow_value value,
                   const struct stamp *stamp, const struct trail *trail);
void routing_delete(struct worker *worker, const struct key *key, const struct stamp *stamp);

/* For the letters about data. Takes over the value. */
void routing_take_letter(struct worker *worker, uint32_t peer, const struct letter *letter);
