/* The C++ interface of a LuNA program's user code. docs/luna-user-code.md describes it. It needs C++11. */
#ifndef PARLENS_LUNA_UCENV_H
#define PARLENS_LUNA_UCENV_H

/* Existing programs rely on all of these. */
#include <atomic>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include <parlens/luna/internal/fragment.h>

enum ValueType {
    TYPE_UNDEFINED = PARLENS_FLOW_UNSET,
    TYPE_INT = PARLENS_FLOW_INT,
    TYPE_REAL = PARLENS_FLOW_REAL,
    TYPE_STRING = PARLENS_FLOW_STRING,
    TYPE_VALUE = PARLENS_FLOW_BLOCK
};

/* The value of a data fragment. Copies share a string's or a block's bytes. An int and a real may each be
 * read as the other. Any other misuse ends the run with a `crash` finding. */
class DF
{
    template <class T> using IfNumber = typename std::enable_if<std::is_arithmetic<T>::value, int>::type;
    template <class T>
    using IfObject =
        typename std::enable_if<std::is_class<T>::value && std::is_trivially_copyable<T>::value, int>::type;
    /* What getValue() returns: a reference where the fragment holds such a thing. */
    template <class T>
    using Read =
        typename std::conditional<std::is_same<T, int>::value || std::is_same<T, double>::value ||
                                      (std::is_class<T>::value && std::is_trivially_copyable<T>::value),
                                  const T &, T>::type;

  public:
    DF() = default;
    DF(int number) { fragment_.value = parlens_flow_int(number); }
    DF(double number) { fragment_.value = parlens_flow_real(number); }
    DF(const char *text) { fragment_.value = parlens_flow_string(text); }
    DF(const std::string &text) : DF(text.c_str()) {}
    DF(const DF &other) { fragment_.value = other.shared(); }
    DF(const void *bytes, size_t size) { std::memcpy(create(size), bytes, size); }
    template <class T, IfNumber<T> = 0> DF(T number) { *this = number; }

    ~DF()
    {
        replace(parlens_flow_value());
        if (fragment_.name)
            luna_fragment_rename(&fragment_, nullptr);
    }

    /* Writing */

    DF &operator=(int number) { return replace(parlens_flow_int(number)); }
    DF &operator=(double number) { return replace(parlens_flow_real(number)); }
    DF &operator=(const char *text) { return replace(parlens_flow_string(text)); }
    DF &operator=(const std::string &text) { return *this = text.c_str(); }
    DF &operator=(const DF &other) { return replace(other.shared()); }
    template <class T, IfNumber<T> = 0> DF &operator=(T number)
    {
        if (std::is_floating_point<T>::value)
            return *this = static_cast<double>(number);
        return replace(luna_checked_int(number));
    }

    void copy(const DF &other) { *this = other; }
    template <class T> void setValue(const T &value) { store(value, 0); }
    template <class T> void set(const T &value) { store(value, 0); }

    void *create(size_t size) { return create<char>(size); }
    template <class T> T *create(size_t count)
    {
        replace(luna_checked_block(count, sizeof(T)));
        return static_cast<T *>(parlens_flow_bytes(fragment_.value));
    }
    template <class T> T *create(size_t count, const T &fill)
    {
        DF fresh;
        T *elements = fresh.create<T>(count);
        std::uninitialized_fill_n(elements, count, fill);
        *this = fresh;
        return elements;
    }

    /* Reading */

    int get_int() const { return as_int("get_int()"); }
    double get_real() const { return as_real("get_real()"); }
    std::string get_string() const { return luna_fragment_string(&fragment_, "get_string()"); }
    template <class T> Read<T> getValue() const { return load(static_cast<const T *>(nullptr)); }

    int cast_int() const { return DF(luna_fragment_parse(&fragment_, "cast_int()")).as_int("cast_int()"); }
    double cast_real() const { return luna_fragment_parse(&fragment_, "cast_real()"); }
    std::string cast_string() const
    {
        if (get_type() == TYPE_INT)
            return std::to_string(get_int());
        if (get_type() == TYPE_REAL)
            return std::to_string(get_real());
        return luna_fragment_string(&fragment_, "cast_string()");
    }

    template <class T = void> T *getData() { return elements<T>("getData()"); }
    template <class T = void> const T *getData() const { return elements<T>("getData()"); }
    void *get_data() { return elements<void>("get_data()"); }
    const void *get_data() const { return elements<void>("get_data()"); }
    size_t getSize() const { return luna_fragment_size(&fragment_, "getSize()"); }
    size_t get_size() const { return luna_fragment_size(&fragment_, "get_size()"); }

    ValueType get_type() const { return static_cast<ValueType>(fragment_.value.type); }
    bool is_set() const { return get_type() != TYPE_UNDEFINED; }
    bool is_unset() const { return !is_set(); }
    explicit operator bool() const { return as_real("a condition") != 0; }

    std::string getName() const { return getCName(); }
    void setName(const std::string &name) { luna_fragment_rename(&fragment_, name.c_str()); }

    std::string to_string() const
    {
        if (is_unset())
            return "DF<undefined>()";
        if (get_type() == TYPE_VALUE)
            return "DF<value>(" + std::to_string(getSize()) + " bytes)";
        if (get_type() == TYPE_STRING)
            return "DF<string>(" + cast_string() + ")";
        return (get_type() == TYPE_INT ? "DF<int>(" : "DF<real>(") + cast_string() + ")";
    }

    /* The names that older dialects use */

    const char *getCName() const { return fragment_.name ? fragment_.name : "(df)"; }
    int getInt() const { return as_int("getInt()"); }
    double getReal() const { return as_real("getReal()"); }
    std::string getString() const { return luna_fragment_string(&fragment_, "getString()"); }
    bool isSet() const { return is_set(); }
    ValueType getType() const { return get_type(); }

#define LUNA_OPERATOR(sign)                                                                   \
    friend DF operator sign(const DF &left, const DF &right)                                  \
    {                                                                                         \
        return DF().replace(luna_fragment_combine(&left.fragment_, #sign, &right.fragment_)); \
    }
    LUNA_OPERATOR(+)
    LUNA_OPERATOR(-)
    LUNA_OPERATOR(*)
    LUNA_OPERATOR(/)
    LUNA_OPERATOR(%)
    LUNA_OPERATOR(<)
    LUNA_OPERATOR(<=)
    LUNA_OPERATOR(>)
    LUNA_OPERATOR(>=)
    LUNA_OPERATOR(==)
    LUNA_OPERATOR(!=)
    LUNA_OPERATOR(&&)
    LUNA_OPERATOR(||)
#undef LUNA_OPERATOR

  private:
    DF &replace(parlens_flow_value value)
    {
        luna_fragment_replace(&fragment_, value);
        return *this;
    }

    parlens_flow_value shared() const
    {
        return luna_fragment_has_buffer(&fragment_) ? parlens_flow_share(fragment_.value) : fragment_.value;
    }

    int as_int(const char *method) const
    {
        if (get_type() == TYPE_INT)
            return static_cast<int>(fragment_.value.as.integer);
        return luna_fragment_int(&fragment_, method);
    }

    double as_real(const char *method) const
    {
        return get_type() == TYPE_REAL ? fragment_.value.as.real : luna_fragment_real(&fragment_, method);
    }

    template <class T> T *elements(const char *method) const
    {
        using Element = typename std::conditional<std::is_void<T>::value, char, T>::type;
        return static_cast<T *>(luna_fragment_elements(&fragment_, sizeof(Element), method));
    }

    /* A plain struct is kept as a block. The int makes that the first choice. */
    template <class T, IfObject<T> = 0> void store(const T &object, int)
    {
        create(1, object);
    }
    template <class T> void store(const T &value, long)
    {
        *this = value;
    }

    template <class T, IfObject<T> = 0> const T &load(const T *) const
    {
        return *static_cast<const T *>(luna_fragment_object(&fragment_, sizeof(T), "getValue()"));
    }
    template <class T, IfNumber<T> = 0> T load(const T *) const
    {
        if (std::is_floating_point<T>::value)
            return static_cast<T>(as_real("getValue()"));
        return static_cast<T>(as_int("getValue()"));
    }
    const int &load(const int *) const
    {
        return fragment_.read_int = as_int("getValue()");
    }
    const double &load(const double *) const
    {
        return fragment_.read_real = as_real("getValue()");
    }
    std::string load(const std::string *) const
    {
        return luna_fragment_string(&fragment_, "getValue()");
    }

    /* The only member, because the glue passes this struct for a DF. */
    mutable luna_fragment fragment_ = luna_fragment();
};

using InputDF = DF;
using OutputDF = DF;

namespace luna
{
namespace ucenv
{
using ::DF;
using ::InputDF;
using ::OutputDF;
} // namespace ucenv

inline std::string message(const std::string &text)
{
    return text;
}

template <class First, class... Rest> std::string message(const char *format, First first, Rest... rest)
{
    std::vector<char> text(static_cast<size_t>(std::snprintf(nullptr, 0, format, first, rest...)) + 1);
    std::snprintf(text.data(), text.size(), format, first, rest...);
    return text.data();
}

inline void log_line(const char *level, const char *file, int line, const std::string &text)
{
    std::fprintf(stderr, "%s:%d: %s: %s\n", file, line, level, text.c_str());
}
} // namespace luna

namespace ucenv = luna::ucenv;

/* Seconds since some fixed moment. */
double wtime();

/* It is set before the first fragment runs. */
extern int mpi_rank;

/* Each takes a string, or a format and its arguments. Only the first ends the run. */
#define ABORT(...) parlens_flow_fail("ABORT: %s", luna::message(__VA_ARGS__).c_str())
#define ERROR(...) luna::log_line("error", __FILE__, __LINE__, luna::message(__VA_ARGS__))
#define WARN(...) luna::log_line("warning", __FILE__, __LINE__, luna::message(__VA_ARGS__))
#define NOTE(...) luna::log_line("note", __FILE__, __LINE__, luna::message(__VA_ARGS__))
#define INFO(...) luna::log_line("info", __FILE__, __LINE__, luna::message(__VA_ARGS__))
#define LOG(...) luna::log_line("log", __FILE__, __LINE__, luna::message(__VA_ARGS__))

#endif
