/* What the root asks of the far nodes' agents, and what it tells them beforehand. */
#pragma once

#include "tree/terms.h"

#define RUN_FOLDER_VARIABLE "PARLENS_RUN"
#define CONTACT_VARIABLE "PARLENS_CONTACT"
#define TRANSPORT_VARIABLE "PARLENS_TRANSPORT"
/* Set if the ranks must wait for the debugger from their beginning. */
#define DEBUGGED_VARIABLE "PARLENS_DEBUGGED"
#define INTERFACE_VARIABLE "PARLENS_INTERFACE"

/* A body is varints. A process is named by its node's token and its number there. Every answer is the number
 * of processes that the node has yet to end. */
enum order {
    ORDER_LOOK,    /* the look's number */
    ORDER_STACKS,  /* (process, thread id)... */
    ORDER_STOP,    /* process...: their record ends here */
    ORDER_FINISH,  /* the node's record ends here */
    ORDER_DISMISS, /* end the processes whose record has ended */
    ORDER_LEAVE,
    ORDER_KINDS
};

extern const char *const TRANSPORT_CHOICE_NAMES[TRANSPORT_CHOICES];

/* CHOOSE_AUTO for NULL or an unknown name. */
enum transport_choice transport_choice_named(const char *name);

/* The settings that the environment gives, on any node. */
struct tree_settings tree_settings_for(enum transport_choice transport, const char *run_folder);
