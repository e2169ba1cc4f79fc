#include "tree/packing.h"

#include <zstd.h>

#include "base/containers.h"

enum {
    PACKING_LEVEL = 3
};

uint8_t *packing_pack(struct packing *packing, const struct message *answer)
{
    uint8_t *plain = message_encode(answer);
    uint8_t *packed = NULL;
    size_t room = ZSTD_compressBound(arrlenu(plain));
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, PACKING_LEVEL);
    ZSTD_CCtx_refPrefix(context, packing->last, arrlenu(packing->last));
    size_t size = ZSTD_compress2(context, arraddnptr(packed, room), room, plain, arrlenu(plain));
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(size)) {
        arrfree(plain);
        arrfree(packed);
        return NULL;
    }
    arrsetlen(packed, size);
    arrfree(packing->last);
    packing->last = plain;
    return packed;
}

bool packing_unpack(struct packing *packing, struct cursor packed, struct message *answer)
{
    size_t size = (size_t)(packed.end - packed.at);
    unsigned long long room = size ? ZSTD_getFrameContentSize(packed.at, size) : 0;
    if (room == 0 || room > MAX_MESSAGE_SIZE)
        return false;
    uint8_t *plain = NULL;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_DCtx_refPrefix(context, packing->last, arrlenu(packing->last));
    bool is_sound = ZSTD_decompressDCtx(context, arraddnptr(plain, room), room, packed.at, size) == room &&
                    message_decode(bytes_cursor(plain), answer);
    ZSTD_freeDCtx(context);
    if (!is_sound) {
        arrfree(plain);
        return false;
    }
    arrfree(packing->last);
    packing->last = plain;
    return true;
}

void packing_free(struct packing *packing)
{
    arrfree(packing->last);
}
