/* Calls an import or a `C++ sub`, and leaves what it wrote in the frame. */
#pragma once

#include "flow/guide.h"
#include "lang/luna/machine/frame.h"

void call_user_function(struct frame *frame, const struct step *step);

/* Once, when a debugger comes. Substitutes are numbered as the image's functions. */
void user_calls_obey(guide_manner_function *manner_of, const struct luna_image *image);
