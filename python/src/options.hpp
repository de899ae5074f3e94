#pragma once

#include <nanobind/stl/vector.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "array.hpp"

namespace muster::python {

inline void set_exception(const nb::object& raised) { PyErr_SetObject(raised.type().ptr(), raised.ptr()); }

// The options of an operation, as the user gave them. One of the wrong type is refused by its name.
class options {
 public:
  explicit options(const nb::dict& given) : given_(given) {}

  [[nodiscard]] double number(const char* name) const { return get<double>(name, "a number"); }
  [[nodiscard]] bool flag(const char* name) const { return static_cast<bool>(nb::bool_{at(name)}); }

  template <class Integer = int>
  [[nodiscard]] Integer integer(const char* name) const {
    return get<Integer>(name, sizeof(Integer) == 4 ? "an integer of 32 bits" : "an integer of 64 bits");
  }

  [[nodiscard]] std::optional<double> optional_number(const char* name) const {
    return at(name).is_none() ? std::nullopt : std::optional{number(name)};
  }

  [[nodiscard]] std::optional<std::int64_t> count() const {
    return at("count").is_none() ? std::nullopt : std::optional{integer<std::int64_t>("count")};
  }

  [[nodiscard]] std::vector<double> numbers(const char* name) const {
    return get<std::vector<double>>(name, "a sequence of numbers");
  }

  template <class Value>
  [[nodiscard]] Value choice(const char* name,
                             std::initializer_list<std::pair<std::string_view, Value>> choices) const {
    const nb::handle value = at(name);
    std::string names = "one of";
    for (const auto& [text, chosen] : choices) {
      if (nb::isinstance<nb::str>(value) && text == nb::borrow<nb::str>(value).c_str()) return chosen;
      names.append(" '").append(text).append("'");
    }
    throw error{error_code::invalid_argument, refusal(name, names)};
  }

  // Null unless it is one of the module's own objects.
  template <class Bound>
  [[nodiscard]] const Bound* object(const char* name) const {
    const nb::handle value = at(name);
    return nb::isinstance<Bound>(value) ? nb::inst_ptr<Bound>(value) : nullptr;
  }

  [[nodiscard]] mask_view mask() const {
    const auto* const given = object<array>("mask");
    return given == nullptr ? mask_view{} : given->image<std::uint8_t>();
  }

  [[nodiscard]] gradient_norm norm() const {
    return choice<gradient_norm>("norm", {{"l1", gradient_norm::l1}, {"l2", gradient_norm::l2}});
  }

  [[nodiscard]] corner_measure measure() const {
    return choice<corner_measure>(
        "measure", {{"shi_tomasi", corner_measure::shi_tomasi}, {"harris", corner_measure::harris}});
  }

  [[nodiscard]] line_grid grid() const {
    return {number("rho_step"), number("theta_step"), number("min_theta"), number("max_theta")};
  }

  // `above` and `below` are each None, a number, or an array of levels.
  [[nodiscard]] value_test test() const {
    value_test made;
    if (const auto* const levels = object<array>("above")) {
      made.above_levels = levels->items<double>();
    } else {
      made.above = optional_number("above");
    }
    if (const auto* const levels = object<array>("below")) {
      made.below_levels = levels->items<double>();
    } else {
      made.below = optional_number("below");
    }
    return made;
  }

 private:
  [[nodiscard]] nb::handle at(const char* name) const {
    // There are few, and a look-up would first have to make a Python string.
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(given_.ptr(), &position, &key, &value) != 0;)
      if (PyUnicode_CompareWithASCIIString(key, name) == 0) return value;
    throw nb::key_error(name);
  }

  template <class T>
  [[nodiscard]] T get(const char* name, const char* kind) const {
    T value{};
    if (nb::try_cast(at(name), value)) return value;
    set_exception(nb::module_::import_("muster._errors").attr("wrong_type")(refusal(name, kind).c_str()));
    throw nb::python_error{};
  }

  [[nodiscard]] std::string refusal(const char* name, const std::string& kind) const {
    return std::string{name} + " is " + nb::repr(at(name)).c_str() + "; it must be " + kind;
  }

  const nb::dict& given_;
};

}  // namespace muster::python
