#include "apps/python/conversions.h"

#include <nanobind/stl/string.h>
#include <memory>

#include "core/formatted.h"

namespace myna {
namespace {

Config Convert(nb::handle object, const Config::Origin& origin, int depth) {
  constexpr int kDeepest = 32;
  Config config;
  config.set_origin(origin);
  if (depth > kDeepest) throw config.Error("is nested too deeply.");
  if (nb::hasattr(object, "tolist")) return Convert(object.attr("tolist")(), origin, depth + 1);
  if (nb::hasattr(object, "__fspath__"))
    return Convert(object.attr("__fspath__")(), origin, depth + 1);
  if (nb::isinstance<nb::bool_>(object)) {
    config = nb::cast<bool>(object);
  } else if (int64_t whole = 0; nb::isinstance<nb::int_>(object) && nb::try_cast(object, whole)) {
    config = whole;
  } else if (nb::isinstance<nb::float_>(object)) {
    config = nb::cast<double>(object);
  } else if (nb::isinstance<nb::str>(object)) {
    config = nb::cast<std::string>(object);
  } else if (nb::hasattr(object, "items")) {
    for (const nb::handle key : object) {
      const nb::object value = object[key];
      const std::string name = nb::str(key).c_str();
      if (!value.is_none())
        config.Set(name, Convert(value,
                                 {.source = origin.source,
                                  .key = origin.key + (origin.key.empty() ? "" : ".") + name},
                                 depth + 1));
    }
  } else if (nb::isinstance<nb::sequence>(object)) {
    Config::List list;
    for (const nb::handle item : object) list.push_back(Convert(item, origin, depth + 1));
    config = list;
  } else {
    throw config.Error(Formatted("is {}, but an option is a number, text, path, list or dict.",
                                 nb::repr(object).c_str()));
  }
  config.set_origin(origin);
  return config;
}

}  // namespace

Config ToConfig(nb::handle object) {
  return Convert(
      object,
      {.source = std::make_shared<Config::Source>("Python", std::filesystem::current_path()),
       .key = ""},
      0);
}

Doubles ToDoubles(nb::handle object) {
  static const nb::handle as_array =
      nb::object(nb::module_::import_("numpy").attr("asarray")).release();
  return nb::cast<Doubles>(as_array(object, "float64", "C"));
}

const Registry& Plugins() {
  static const Registry registry;
  return registry;
}

}  // namespace myna
