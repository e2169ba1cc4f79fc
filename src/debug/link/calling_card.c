#include "debug/link/calling_card.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.h>

#include "base/containers.h"
#include "base/json_file.h"
#include "base/text.h"
#include "base/text_file.h"
#include "debug/link/packet.h"

enum {
    CARD_FORMAT = 1,
    MOST_CARD_BYTES = 4096,
    MOST_ADDRESSES = 16,
    Z85_KEY_LENGTH = 40
};

static char *own_network(void)
{
    char *boot = text_file_read("/proc/sys/kernel/random/boot_id");
    const char *known = boot ? boot : "";
    struct stat space = {0};
    stat("/proc/self/ns/net", &space);
    char *network = text_format("%.*s/%ju", (int)strcspn(known, "\n"), known, (uintmax_t)space.st_ino);
    free(boot);
    return network;
}

void calling_card_make(struct calling_card *card, const char *interface)
{
    uint64_t chance = 0;
    if (getentropy(&chance, sizeof chance) < 0)
        abort();
    *card = (struct calling_card){.socket_name = text_format("parlens-%016" PRIx64, chance),
                                  .network = own_network()};
    contact_make(&card->contact, interface);
}

void calling_card_free(struct calling_card *card)
{
    contact_free(&card->contact);
    free(card->socket_name);
    free(card->network);
    *card = (struct calling_card){0};
}

bool calling_card_is_local(const struct calling_card *card)
{
    char *network = own_network();
    bool is_local = text_equal(network, card->network);
    free(network);
    return is_local;
}

static json_t *card_to_json(const struct calling_card *card)
{
    char key[Z85_KEY_LENGTH + 1];
    zmq_z85_encode(key, card->contact.secret_key, KEY_SIZE);
    return json_pack("{s:i, s:s, s:s, s:s, s:i, s:o}", "format", CARD_FORMAT, "key", key, "socket",
                     card->socket_name, "network", card->network, "port", card->contact.port, "addresses",
                     json_from_texts(card->contact.port ? card->contact.addresses : NULL));
}

int calling_card_save(const struct calling_card *card, const char *path, struct error *err)
{
    char *draft = text_format("%.*s.contact-XXXXXX", (int)(path_leaf(path) - path), path);
    json_t *document = card_to_json(card);
    int file = mkostemp(draft, O_CLOEXEC);
    bool is_written = file >= 0 && json_dumpfd(document, file, 0) == 0;
    is_written &= file >= 0 && close(file) == 0;
    int result = 0;
    if (!is_written || rename(draft, path) < 0) {
        result = fail(err, "cannot write %s: %s", path, strerror(errno));
        if (file >= 0)
            unlink(draft);
    }
    json_decref(document);
    free(draft);
    return result;
}

static bool card_from_json(struct calling_card *card, const json_t *document)
{
    const char *key = member_text(document, "key");
    *card = (struct calling_card){
        .contact = {.port = (uint16_t)json_integer_value(json_object_get(document, "port")),
                    .addresses = json_texts_member(document, "addresses")},
        .socket_name = json_text_member(document, "socket"),
        .network = json_text_member(document, "network")};
    return json_integer_value(json_object_get(document, "format")) == CARD_FORMAT && card->socket_name &&
           arrlen(card->contact.addresses) <= MOST_ADDRESSES && strlen(key) == Z85_KEY_LENGTH &&
           zmq_z85_decode(card->contact.secret_key, key);
}

static int read_card(struct calling_card *card, int file, const char *path, struct error *err)
{
    struct stat status;
    char bytes[MOST_CARD_BYTES];
    ssize_t size =
        fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? read(file, bytes, sizeof bytes) : -1;
    json_t *document = size > 0 ? json_loadb(bytes, (size_t)size, 0, NULL) : NULL;
    bool is_card = document && card_from_json(card, document);
    json_decref(document);
    if (!is_card)
        return fail(err, "%s is not a contact file; `parlens debug --listen FILE` writes one", path);
    if (status.st_uid != geteuid())
        return fail(err, "%s belongs to another user, who must not steer this job", path);
    if (status.st_mode & (S_IRWXG | S_IRWXO))
        return fail(err, "%s holds a secret key, but is open to other users; give it mode 600", path);
    return 0;
}

int calling_card_load(struct calling_card *card, const char *path, struct error *err)
{
    *card = (struct calling_card){0};
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return fail(err, "cannot read the contact file %s: %s; `parlens debug --listen FILE` writes it", path,
                    errno == ELOOP ? "it is a symbolic link" : strerror(errno));
    int result = read_card(card, file, path, err);
    close(file);
    if (result < 0)
        calling_card_free(card);
    return result;
}
