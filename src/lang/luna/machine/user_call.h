/* Calls an import or a `C++ sub`, and leaves what it wrote in the frame. */
#pragma once

#include "lang/luna/machine/frame.h"

void call_user_function(struct frame *frame, const struct step *step);
