/* Which datatypes a predefined operation takes. What the standard leaves out but both Open MPI and MPICH
 * compute, such as a sum of MPI_CHAR, passes. */
#include "probe/mpi/checks/arguments/rules.h"

enum operand {
    OPERAND_NONE = 0,
    OPERAND_INTEGER = 1 << 0,
    OPERAND_FORTRAN_INTEGER = 1 << 1,
    OPERAND_REAL = 1 << 2,
    OPERAND_COMPLEX = 1 << 3,
    OPERAND_LOGICAL = 1 << 4,
    OPERAND_BYTE = 1 << 5,
    OPERAND_PAIR = 1 << 6,
    OPERAND_ANY_INTEGER = OPERAND_INTEGER | OPERAND_FORTRAN_INTEGER
};

struct domain {
    unsigned operands;
    const char *description;
};

static struct domain domain_of(MPI_Op operation)
{
    if (operation == MPI_MAX || operation == MPI_MIN)
        return (struct domain){OPERAND_ANY_INTEGER | OPERAND_REAL, "integers and reals"};
    if (operation == MPI_SUM || operation == MPI_PROD)
        return (struct domain){OPERAND_ANY_INTEGER | OPERAND_REAL | OPERAND_COMPLEX,
                               "integers, reals and complex numbers"};
    if (operation == MPI_LAND || operation == MPI_LOR || operation == MPI_LXOR)
        return (struct domain){OPERAND_INTEGER | OPERAND_LOGICAL, "logicals and C integers"};
    if (operation == MPI_BAND || operation == MPI_BOR || operation == MPI_BXOR)
        return (struct domain){OPERAND_ANY_INTEGER | OPERAND_BYTE, "integers and MPI_BYTE"};
    return (struct domain){OPERAND_PAIR,
                           "pairs of a value and an index, such as MPI_DOUBLE_INT and MPI_2INT"};
}

static enum operand operand_of(const struct type_map *element)
{
    static const enum operand OF_CLASS[] = {
        [CLASS_CHARACTER] = OPERAND_INTEGER, [CLASS_SIGNED] = OPERAND_INTEGER,
        [CLASS_UNSIGNED] = OPERAND_INTEGER,  [CLASS_REAL] = OPERAND_REAL,
        [CLASS_COMPLEX] = OPERAND_COMPLEX,   [CLASS_LOGICAL] = OPERAND_LOGICAL,
        [CLASS_BYTE] = OPERAND_BYTE,         [CLASS_PACKED] = OPERAND_NONE};
    if (element->basic == BASIC_NONE)
        return OPERAND_PAIR;
    if (element->basic == BASIC_WCHAR)
        return OPERAND_NONE;
    return element->basic == BASIC_INTEGER ? OPERAND_FORTRAN_INTEGER
                                           : OF_CLASS[BASIC_TYPES[element->basic].class];
}

static bool check_operand(struct call *call, const struct handle *operation, const struct type_map *element,
                          const char *name)
{
    struct domain domain = domain_of(CALL_HANDLE(MPI_Op, call, FIELD_OPERATION));
    return (domain.operands & operand_of(element)) ||
           reject(
               call, "choose an operation and a datatype that go together, or define one with MPI_Op_create.",
               "op = %s with %s, but it is defined only for %s", operation->name, name, domain.description);
}

static bool reject_derived(struct call *call, const struct handle *datatype, const char *fault,
                           const char *fix)
{
    struct violation violation = {
        .kind = VIOLATION_INVALID_ARGUMENT,
        .places = {{.note = NULL}, {datatype->made_at, "the datatype is made here"}},
        .fix = fix};
    return reject_as(call, violation, "%s", fault);
}

static bool is_known_derived(const struct handle *datatype)
{
    return datatype && !datatype->name && !datatype->is_borrowed;
}

static bool check_single_element(struct call *call, const struct handle *datatype)
{
    return !is_known_derived(datatype) ||
           reject_derived(call, datatype, "a derived datatype, but takes only predefined ones",
                          "pass the predefined datatype of one element.");
}

static bool check_accumulation(struct call *call, const struct handle *operation,
                               const struct handle *datatype)
{
    MPI_Op given = CALL_HANDLE(MPI_Op, call, FIELD_OPERATION);
    if (!operation->name)
        return reject(call, "use a predefined operation, or get the data and combine it at the origin.",
                      "a user-defined operation for op, but one-sided calls take only predefined ones");
    if (given == MPI_NO_OP && !call_has(call, ROLE_RECEIVE_BUFFER))
        return reject(call, "use MPI_Get_accumulate to read atomically.",
                      "op = MPI_NO_OP, which is only for calls that fetch a result");
    if (!call_has(call, FIELD_TARGET_COUNT) && !check_single_element(call, datatype))
        return false;
    if (given == MPI_REPLACE || given == MPI_NO_OP || !datatype || !datatype->map || datatype->map->size == 0)
        return true;
    if (datatype->name)
        return check_operand(call, operation, datatype->map, datatype->name);
    /* A map does not tell pairs from their halves. */
    if (domain_of(given).operands == OPERAND_PAIR)
        return true;
    const struct type_map *element = datatype->map->only_element;
    if (element)
        return check_operand(call, operation, element, BASIC_TYPES[element->basic].name);
    return reject_derived(call, datatype, "a target_datatype that mixes several predefined types",
                          "accumulate the elements of each type in a call of their own.");
}

bool check_operation(struct call *call, unsigned role)
{
    const struct handle *operation = call_live_handle(call, HANDLE_OPERATION, FIELD_OPERATION);
    const struct handle *datatype = call_live_handle(call, HANDLE_DATATYPE, role);
    if (operation && call->function->info.kind == KIND_ONE_SIDED)
        return check_accumulation(call, operation, datatype);
    if (!operation || !operation->name)
        return true;
    MPI_Op given = CALL_HANDLE(MPI_Op, call, FIELD_OPERATION);
    if (given == MPI_REPLACE || given == MPI_NO_OP)
        return reject(call,
                      "pass an operation that combines values, such as MPI_SUM, or copy with MPI_Bcast.",
                      "op = %s, which is only for one-sided calls", operation->name);
    if (is_known_derived(datatype))
        return reject_derived(
            call, datatype,
            words_of("op = %s with a derived datatype, but it takes only predefined ones", operation->name)
                .text,
            "reduce that many elements of the predefined type, or define an operation with "
            "MPI_Op_create.");
    return !datatype || !datatype->name || check_operand(call, operation, datatype->map, datatype->name);
}

bool check_swapped_datatype(struct call *call)
{
    const struct handle *datatype = call_live_handle(call, HANDLE_DATATYPE, FIELD_DATATYPE);
    if (!datatype || !datatype->name)
        return check_single_element(call, datatype);
    return (operand_of(datatype->map) & (OPERAND_ANY_INTEGER | OPERAND_LOGICAL | OPERAND_BYTE)) ||
           reject(call, "swap the value's bits as an integer of the same size.",
                  "datatype = %s, but compares only integers, logicals and MPI_BYTE", datatype->name);
}
