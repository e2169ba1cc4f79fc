#include <stdio.h>

void greet(const char *language, int whole, double part)
{
    printf("hello from %s %.1f\n", language, whole + part);
}
