/* The tree's way through a run directory that the nodes share: the folder `tree`, which only the user can
 * read.
 *
 *   contact        how to reach the root by TCP
 *   request        the root's latest
 *   NODE.SERIAL    a node's message, which the root deletes when it has taken it
 *
 * The first far node makes the folder, so a run on one node has none. Every file is renamed into place. */
#pragma once

#include "tree/message.h"

#define MAILBOX_CONTACT "contact"
#define MAILBOX_REQUEST "request"

bool mailbox_make(const char *run_folder);
bool mailbox_exists(const char *run_folder);
void mailbox_remove(const char *run_folder);

bool mailbox_write(const char *run_folder, const char *name, struct cursor contents);

/* Returns a vector, which is empty if there is no such file. */
uint8_t *mailbox_read(const char *run_folder, const char *name);

/* A node's messages are taken in the order of their serial numbers. */
bool mailbox_post(const char *run_folder, const struct message *message, uint64_t serial);

/* Whether a posted message has yet to be taken. */
bool mailbox_holds(const char *run_folder, uint64_t node, uint64_t serial);

/* Shows the nodes' messages, and deletes those for which `take` returns true. */
void mailbox_collect(const char *run_folder, bool (*take)(void *context, const struct message *message),
                     void *context);
