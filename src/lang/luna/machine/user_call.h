/* Calls an import or a `C++ sub`, and publishes what it wrote. */
#pragma once

#include "lang/luna/machine/frame.h"

void call_user_function(struct frame *frame, const struct step *step);
