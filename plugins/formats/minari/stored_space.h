#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/format.h"

namespace myna {

/// Parses Python's dialect of JSON, whose bare Infinity and NaN become null.
nlohmann::ordered_json ParsePythonJson(const std::string& text);

/// A Gymnasium space, as Minari stores it.
class StoredSpace {
 public:
  /// `name` is that of its series. A tuple's members are called `index_prefix` and a number.
  StoredSpace(const std::string& name, const std::string& json, std::string index_prefix);

  /// Returns the space of flattened actions.
  std::optional<Space> AsActions() const;
  /// Puts its series in a sheet in the space's order, as gymnasium.spaces.flatten gives them; but a
  /// lone discrete action becomes an index from 0. Images and text are marked as images.
  /// @throws InputError if a member is missing, or is not as wide as its space.
  void Flatten(Sheet& sheet, const DataSource& source) const;

 private:
  /// A member that has no members.
  struct Leaf {
    std::string name;
    bool bytes = false;  ///< Whether it is a box of bytes, which Minari may store as JPEG.
    bool image = false;
    std::vector<double> low{};  ///< A bound for each stored number.
    std::vector<double> high{};
    bool discrete = false;
  };

  void Add(const std::string& name, const nlohmann::ordered_json& space);
  bool indexed() const;

  std::string name_;
  std::string index_prefix_;
  std::vector<Leaf> leaves_;
  bool lone_discrete_ = false;
};

}  // namespace myna
