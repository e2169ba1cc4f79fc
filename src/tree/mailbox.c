#include "tree/mailbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

#define FOLDER_NAME "tree"
#define DRAFT_PREFIX "draft."

enum {
    POSTED_NAME_LENGTH = 33,
    /* A node may add a file while the folder is being emptied. */
    REMOVAL_ATTEMPTS = 3
};

/* Opening each folder anew makes an NFS client ask the server what is in it. */
static int open_mailbox(const char *run_folder)
{
    int parent = run_folder ? open(run_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (parent < 0)
        return -1;
    int mailbox = openat(parent, FOLDER_NAME, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    close(parent);
    struct stat status;
    if (mailbox < 0 || (fstat(mailbox, &status) == 0 && status.st_uid == geteuid()))
        return mailbox;
    close(mailbox);
    return -1;
}

bool mailbox_exists(const char *run_folder)
{
    int mailbox = open_mailbox(run_folder);
    return mailbox >= 0 && close(mailbox) == 0;
}

bool mailbox_make(const char *run_folder)
{
    char *path = text_format("%s/" FOLDER_NAME, run_folder);
    mkdir(path, S_IRWXU);
    free(path);
    return mailbox_exists(run_folder);
}

void mailbox_remove(const char *run_folder)
{
    char *path = text_format("%s/" FOLDER_NAME, run_folder);
    for (int attempt = 0; attempt < REMOVAL_ATTEMPTS && rmdir(path) < 0 && errno != ENOENT; attempt++) {
        DIR *listing = fdopendir(open_mailbox(run_folder));
        for (const struct dirent *entry; listing && (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        if (listing)
            closedir(listing);
    }
    free(path);
}

bool mailbox_write(const char *run_folder, const char *name, struct cursor contents)
{
    int mailbox = open_mailbox(run_folder);
    if (mailbox < 0)
        return false;
    char *draft = text_format(DRAFT_PREFIX "%s", name);
    int file = openat(mailbox, draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    ssize_t size = contents.end - contents.at;
    bool is_written = file >= 0 && write(file, contents.at, (size_t)size) == size;
    is_written &= file >= 0 && close(file) == 0;
    is_written = is_written && renameat(mailbox, draft, mailbox, name) == 0;
    if (!is_written)
        unlinkat(mailbox, draft, 0);
    free(draft);
    close(mailbox);
    return is_written;
}

static uint8_t *read_file(int mailbox, const char *name)
{
    int file = openat(mailbox, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    uint8_t *bytes = NULL;
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_size > 0 && status.st_size <= MAX_MESSAGE_SIZE &&
        read(file, arraddnptr(bytes, (size_t)status.st_size), (size_t)status.st_size) != status.st_size)
        arrfree(bytes);
    close(file);
    return bytes;
}

uint8_t *mailbox_read(const char *run_folder, const char *name)
{
    int mailbox = open_mailbox(run_folder);
    if (mailbox < 0)
        return NULL;
    uint8_t *bytes = read_file(mailbox, name);
    close(mailbox);
    return bytes;
}

static char *posted_name(uint64_t node, uint64_t serial)
{
    return text_format("%016" PRIx64 ".%016" PRIx64, node, serial);
}

bool mailbox_holds(const char *run_folder, uint64_t node, uint64_t serial)
{
    int mailbox = open_mailbox(run_folder);
    if (mailbox < 0)
        return false;
    char *name = posted_name(node, serial);
    bool holds = faccessat(mailbox, name, F_OK, 0) == 0;
    free(name);
    close(mailbox);
    return holds;
}

bool mailbox_post(const char *run_folder, const struct message *message, uint64_t serial)
{
    char *name = posted_name(message->node, serial);
    uint8_t *bytes = message_encode(message);
    bool is_posted = mailbox_write(run_folder, name, bytes_cursor(bytes));
    arrfree(bytes);
    free(name);
    return is_posted;
}

static int is_posted_message(const struct dirent *entry)
{
    return strlen(entry->d_name) == POSTED_NAME_LENGTH;
}

void mailbox_collect(const char *run_folder, bool (*take)(void *context, const struct message *message),
                     void *context)
{
    int mailbox = open_mailbox(run_folder);
    if (mailbox < 0)
        return;
    struct dirent **entries = NULL;
    int count = scandirat(mailbox, ".", &entries, is_posted_message, alphasort);
    for (int i = 0; i < count; i++) {
        struct message message;
        uint8_t *bytes = read_file(mailbox, entries[i]->d_name);
        if (bytes && message_decode(bytes_cursor(bytes), &message) && take(context, &message))
            unlinkat(mailbox, entries[i]->d_name, 0);
        arrfree(bytes);
        free(entries[i]);
    }
    free((void *)entries);
    close(mailbox);
}
