/* The space for buffered sends. When a message leaves it is the library's secret, so only one that could
 * never fit is an error. */
#pragma once

#include "probe/mpi/checks/pending.h"

pending_hook bsend_attach, bsend_detach, bsend_check_space;

/* For the buffers of communicators and sessions, which end these checks. */
pending_hook bsend_attach_elsewhere;
