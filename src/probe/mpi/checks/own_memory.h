#pragma once

#include <errno.h>
#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

/* Copies words through the kernel, so that memory that is unmapped, protected or watched raises no signal.
 * Returns how many it got. */
// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes there
static inline size_t own_memory_read(uintptr_t address, uintptr_t *words, size_t count)
{
    int saved_errno = errno;
    struct iovec local = {words, count * sizeof *words};
    struct iovec remote = {(void *)address, count * sizeof *words};
    ssize_t bytes = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    errno = saved_errno;
    return bytes > 0 ? (size_t)bytes / sizeof *words : 0;
}
