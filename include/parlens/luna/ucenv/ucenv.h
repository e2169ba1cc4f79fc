/* The name under which other dialects of LuNA include the header. */
#include "../ucenv.h"
