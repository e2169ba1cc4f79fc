#include "tree/contact.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>
#include <sys/random.h>

#include "base/containers.h"
#include "base/text.h"

enum {
    MOST_ADDRESSES = 16,
    DECIMAL = 10,
    HEX = 16,
    KEY_DIGITS = 2 * KEY_SIZE
};

static void add_addresses(struct contact *contact, const struct ifaddrs *list, const char *interface,
                          bool of_loopback)
{
    for (const struct ifaddrs *each = list; each; each = each->ifa_next) {
        bool is_wanted = interface ? strcmp(each->ifa_name, interface) == 0
                                   : (bool)(each->ifa_flags & IFF_LOOPBACK) == of_loopback;
        if (!is_wanted || !(each->ifa_flags & IFF_UP) || !each->ifa_addr ||
            each->ifa_addr->sa_family != AF_INET || arrlen(contact->addresses) == MOST_ADDRESSES)
            continue;
        char address[INET_ADDRSTRLEN];
        inet_ntop(AF_INET, &((const struct sockaddr_in *)each->ifa_addr)->sin_addr, address, sizeof address);
        arrput(contact->addresses, text_copy(address));
    }
}

void contact_make(struct contact *contact, const char *interface)
{
    *contact = (struct contact){0};
    /* Any 32 bytes are a secret key of Curve25519. */
    if (getentropy(contact->secret_key, KEY_SIZE) < 0)
        abort();
    struct ifaddrs *list = NULL;
    if (getifaddrs(&list) < 0)
        return;
    add_addresses(contact, list, interface, false);
    if (!contact->addresses)
        add_addresses(contact, list, interface, true);
    freeifaddrs(list);
}

char *contact_to_text(const struct contact *contact)
{
    char *text = NULL;
    for (size_t i = 0; i < KEY_SIZE; i++)
        text_append(&text, "%02x", contact->secret_key[i]);
    text_append(&text, ":%u", contact->port);
    FOR_EACH (address, contact->addresses)
        text_append(&text, ":%s", *address);
    return text;
}

bool contact_from_text(struct contact *contact, const char *text)
{
    *contact = (struct contact){0};
    if (strspn(text, "0123456789abcdef") != KEY_DIGITS || text[KEY_DIGITS] != ':')
        return false;
    for (size_t i = 0; i < KEY_SIZE; i++)
        contact->secret_key[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, HEX);
    char *rest = NULL;
    contact->port = (uint16_t)strtoul(text + KEY_DIGITS + 1, &rest, DECIMAL);
    while (*rest == ':' && arrlen(contact->addresses) < MOST_ADDRESSES) {
        size_t length = strspn(++rest, "0123456789.");
        arrput(contact->addresses, text_format("%.*s", (int)length, rest));
        rest += length;
    }
    if (contact->port && contact->addresses && !*rest)
        return true;
    contact_free(contact);
    return false;
}

void contact_free(struct contact *contact)
{
    texts_free(contact->addresses);
    *contact = (struct contact){0};
}
