/* Compiles a checked program into steps, and into the runtime's tables of kinds and declarations. */
#pragma once

#include "lang/luna/machine/code.h"

/* `main_arguments` has a value for each parameter of main. The other two must outlive the result. */
const struct code *compile_program(const struct luna_program *program, const struct luna_image *image,
                                   const struct operand *main_arguments);
