/* Cuts a C++ declaration down to the name that a person would say. */
#pragma once

#define CXX_LAMBDA_NAME "{lambda}"

/* Template arguments longer than this become "<...>". */
enum {
    CXX_TEMPLATE_ARGUMENTS_LIMIT = 32
};

/* "void ns::Grid<double>::each(int) const::{lambda(int)#1}::operator()(int) const" gives
 * "ns::Grid<double>::each::{lambda}". The caller frees the result. */
char *cxx_name_shorten(const char *declaration);
