#include "base/text_list.h"

#include "base/containers.h"
#include "base/text.h"

bool texts_have(char *const *texts, const char *text)
{
    FOR_EACH (known, texts) {
        if (strcmp(*known, text) == 0)
            return true;
    }
    return false;
}

void texts_add_once(char ***texts, const char *text)
{
    if (!texts_have(*texts, text))
        arrput(*texts, text_copy(text));
}

char **text_split(const char *text, const char *separators)
{
    char **parts = NULL;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        int length = (int)strcspn(text, separators);
        arrput(parts, text_format("%.*s", length, text));
        text += length;
    }
    return parts;
}
