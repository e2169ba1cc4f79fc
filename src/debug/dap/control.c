#include "debug/dap/control.h"

json_t *dap_continue(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    (void)arguments;
    json_t *body = adapter_order(adapter, err, adapter->is_started ? "resume" : "start");
    if (body)
        json_object_set_new(body, "allThreadsContinued", json_true());
    return body;
}

json_t *dap_pause(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    (void)arguments;
    return adapter_order(adapter, err, "pause");
}

json_t *dap_step(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    int rank = adapter_rank_asked(adapter, arguments, err);
    return rank < 0 ? NULL : adapter_order(adapter, err, "step on %d", rank);
}
