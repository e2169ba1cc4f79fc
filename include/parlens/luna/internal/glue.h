/* The fixed part of a LuNA program's glue, and no interface for users. Only the generated file includes it.
 * It is C++, but brings in little of that library, so that the glue compiles in a moment. */
#include <cxxabi.h>
#include <exception>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <typeinfo>

#include <parlens/luna/internal/fragment.h>
#include <parlens/luna/internal/image.h>

/* Weak, because programs written without ucenv.h may have their own. */
__attribute__((weak)) int mpi_rank;

__attribute__((weak)) double wtime()
{
    const double SECONDS_PER_NANOSECOND = 1e-9;
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * SECONDS_PER_NANOSECOND;
}

/* For the exception that is being handled. */
static void luna_glue_describe_exception(char *text, size_t size)
{
    const std::type_info *type = abi::__cxa_current_exception_type();
    if (!type) {
        snprintf(text, size, "std::terminate() was called");
        return;
    }
    char *demangled = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    const char *name = demangled ? demangled : type->name();
    try {
        throw;
    } catch (const std::exception &exception) {
        snprintf(text, size, "uncaught exception %s: %s", name, exception.what());
    } catch (const char *words) {
        snprintf(text, size, "uncaught exception: %s", words);
    } catch (...) {
        snprintf(text, size, "uncaught exception of type %s", name);
    }
    free(demangled);
}

const size_t LUNA_GLUE_MESSAGE_SIZE = 4096;

/* Nothing has been unwound when no handler is found, so the report can name the line that threw. */
static void luna_glue_uncaught()
{
    char text[LUNA_GLUE_MESSAGE_SIZE];
    luna_glue_describe_exception(text, sizeof text);
    parlens_flow_fail("%s", text);
}

static void luna_glue_guard(luna_argument *arguments, luna_call *call)
{
    char text[LUNA_GLUE_MESSAGE_SIZE];
    try {
        call(arguments);
        return;
    } catch (...) {
        luna_glue_describe_exception(text, sizeof text);
    }
    parlens_flow_fail("%s", text);
}

/* The linker sends the user's assert() here, so that the finding can quote it. */
extern "C" void __wrap___assert_fail(const char *condition, const char *, unsigned, const char *)
{
    parlens_flow_fail("assert(%s) failed", condition);
}

/* The rank is known only once the run has begun. */
static inline void luna_glue_enter()
{
    static const int rank = mpi_rank = parlens_flow_rank();
    (void)rank;
}

static inline luna_fragment luna_glue_input(parlens_flow_value value, const char *argument)
{
    return {value, argument, nullptr, true, 0, 0};
}

static inline luna_fragment luna_glue_output(const char *argument)
{
    return {parlens_flow_value(), argument, nullptr, false, 0, 0};
}

static inline parlens_flow_value luna_glue_take_output(luna_fragment *output)
{
    if (output->name)
        luna_fragment_rename(output, nullptr);
    return output->value;
}

/* User code may have assigned to it. */
static inline void luna_glue_drop_input(luna_fragment *input)
{
    luna_fragment_replace(input, parlens_flow_value());
    luna_glue_take_output(input);
}

static inline int luna_glue_main(const luna_image *image, int argc, char **argv)
{
    std::set_terminate(luna_glue_uncaught);
    luna_set_guard(luna_glue_guard);
    return luna_main(image, argc, argv);
}
