#include "launch/spread/host_lists.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netdb.h>
#include <strings.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "launch/spread/word_lines.h"

static bool is_own_address(const char *name)
{
    struct in_addr number;
    if (inet_pton(AF_INET, name, &number) == 1 && ntohl(number.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET)
        return true;
    struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) < 0)
        return false;
    bool is_own = false;
    for (const struct ifaddrs *each = interfaces; each && !is_own; each = each->ifa_next) {
        char address[NI_MAXHOST];
        is_own = each->ifa_addr &&
                 getnameinfo(each->ifa_addr, sizeof(struct sockaddr_in6), address, sizeof address, NULL, 0,
                             NI_NUMERICHOST) == 0 &&
                 strcmp(address, name) == 0;
    }
    freeifaddrs(interfaces);
    return is_own;
}

/* Whether they are equal but for a domain that one of them lacks. */
static bool is_same_name(const char *first, const char *second)
{
    size_t length = strlen(first) < strlen(second) ? strlen(first) : strlen(second);
    return strncasecmp(first, second, length) == 0 && strchr(".", first[length]) &&
           strchr(".", second[length]);
}

/* An entry is [USER@]HOST[:SLOTS]. */
static bool is_other_host(const char *entry)
{
    char own[HOST_NAME_MAX + 1] = "";
    gethostname(own, sizeof own - 1);
    char *name = text_copy(strchr(entry, '@') ? strchr(entry, '@') + 1 : entry);
    bool is_ipv6 = inet_pton(AF_INET6, name, &(struct in6_addr){0}) == 1;
    name[strcspn(name, is_ipv6 ? "#" : ":#")] = '\0';
    bool is_count = name[strspn(name, "0123456789")] == '\0';
    bool is_other =
        !is_count && !is_same_name(name, own) && !is_same_name(name, "localhost") && !is_own_address(name);
    free(name);
    return is_other;
}

bool list_names_other_host(const char *list)
{
    char *copy = text_copy(list);
    bool is_other = false;
    for (char *rest = copy; rest && !is_other;)
        is_other = is_other_host(strsep(&rest, ", \t\r\n"));
    free(copy);
    return is_other;
}

/* A rank file's line is "rank 0=HOST slot=1", perhaps with spaces around the first sign. */
static const char *host_of_line(char *const *words)
{
    for (ptrdiff_t i = 1; strcmp(words[0], "rank") == 0 && i < arrlen(words); i++) {
        const char *sign = strchr(words[i], '=');
        if (sign)
            return sign[1] || i + 1 == arrlen(words) ? sign + 1 : words[i + 1];
    }
    return words[0];
}

bool file_names_other_host(const char *path)
{
    struct word_line *lines = word_lines_of_file(path);
    bool is_other = !is_plain_file(path);
    FOR_EACH (line, lines) {
        const char *host = host_of_line(line->words);
        bool is_excluded = host[0] == '^';
        is_other = is_other || (!is_excluded && list_names_other_host(host));
    }
    word_lines_free(lines);
    return is_other;
}
