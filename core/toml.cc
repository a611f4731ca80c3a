#include "core/toml.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <functional>
#include <ranges>
#include <set>
#include <sstream>

#include <toml++/toml.h>

#include "core/files.h"
#include "core/formatted.h"

namespace myna {
namespace {

constexpr int kDeepest = 32;
constexpr size_t kLargestFile = size_t{64} << 20;

// TOML++ limits nested brackets but not the parts of a dotted key, and overflows the stack on
// thousands of them. No number list has this many dots between two separators.
void RefuseEndlessKeys(std::string_view text, const std::string& name) {
  constexpr int kMostDots = 1000;
  int dots = 0;
  char quote = 0;
  for (const char c : text) {
    if (c == '"' || c == '\'') quote = quote == 0 ? c : (quote == c ? '\0' : quote);
    if (c == '\n') quote = 0;
    if (quote != 0) continue;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots > kMostDots) {
      throw InputError(Formatted("{}: a key nests deeper than {} levels.", name, kDeepest));
    }
  }
}

class Converter {
 public:
  Converter(Config::Source source, bool has_lines)
      : source_(std::make_shared<const Config::Source>(std::move(source))), has_lines_(has_lines) {}

  Config Convert(const toml::node& node, const std::string& key = "", int depth = 0) const {
    Config config;
    const Config::Origin origin{
        .source = source_,
        .line = has_lines_ && depth > 0 ? static_cast<int>(node.source().begin.line) : 0,
        .key = key};
    config.set_origin(origin);
    if (depth > kDeepest) throw config.Error(Formatted("nests deeper than {} levels.", kDeepest));
    if (const auto* table = node.as_table()) {
      config = ConvertTable(*table, key, depth);
    } else if (const auto* array = node.as_array()) {
      Config::List list;
      for (const toml::node& element : *array) {
        list.push_back(Convert(element, Formatted("{}[{}]", key, list.size()), depth + 1));
      }
      config = std::move(list);
    } else {
      node.visit([&]<class T>(const T& leaf) {
        if constexpr (toml::is_string<T> || toml::is_number<T> || toml::is_boolean<T>) {
          config = leaf.get();
        } else {
          throw config.Error("is a date or time, which no option takes. Put it in quotes.");
        }
      });
    }
    config.set_origin(origin);
    return config;
  }

 private:
  Config::Entries ConvertTable(const toml::table& table, const std::string& key, int depth) const {
    const bool users = HoldsUsersKeys(key);
    // TOML++ sorts keys by name. Errors should come in the file's order. Options within one line
    // stay sorted, as the fingerprints of stored runs have them.
    std::vector<std::pair<std::string, const toml::node*>> nodes;
    for (const auto& [name, node] : table) nodes.emplace_back(name.str(), &node);
    std::ranges::stable_sort(nodes, {}, [&](const auto& entry) {
      const toml::source_position place = entry.second->source().begin;
      return std::pair{place.line, users ? place.column : 0};
    });

    Config::Entries entries;
    std::set<std::string> seen;
    for (const auto& [name, node] : nodes) {
      entries.emplace_back(
          name, Convert(*node, key.empty() ? name : Formatted("{}.{}", key, name), depth + 1));
      if (!users && !seen.insert(boost::to_lower_copy(name)).second) {
        throw entries.back().second.Error("is given twice, in different letter case.");
      }
    }
    return entries;
  }

  std::shared_ptr<const Config::Source> source_;
  bool has_lines_;
};

std::string Quote(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string Key(const std::string& key) {
  const auto bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !key.empty() && std::ranges::all_of(key, bare) ? key : Quote(key);
}

void WriteTable(const Config::Entries& entries, const std::string& path, std::string& out) {
  const auto is_table = [](const auto& entry) {
    return std::holds_alternative<Config::Entries>(entry.second.value());
  };
  // Sections follow all else, so the user's own tables are inline where that would reorder them.
  const bool in_line =
      HoldsUsersKeys(path) && !std::ranges::is_partitioned(entries, std::not_fn(is_table));
  for (const auto& entry : entries) {
    if (in_line || !is_table(entry))
      out += Formatted("{} = {}\n", Key(entry.first), InlineToml(entry.second));
  }
  if (in_line) return;
  for (const auto& [key, value] : entries) {
    if (const auto* table = value.If<Config::Entries>()) {
      out += Formatted("{}[{}{}]\n", out.empty() ? "" : "\n", path, Key(key));
      WriteTable(*table, Formatted("{}{}.", path, Key(key)), out);
    }
  }
}

}  // namespace

bool HoldsUsersKeys(std::string_view key) {
  return std::ranges::any_of(std::views::split(key, '.'), [](const auto& part) {
    return boost::iequals(std::string_view(part.begin(), part.end()), "arguments");
  });
}

Config ParseToml(std::string_view text, Config::Source source) {
  RefuseEndlessKeys(text, source.name);
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(Formatted("{}:{}: this is not valid TOML. {}.", source.name,
                               error.source().begin.line, error.description()));
  }
  return Converter(std::move(source), true).Convert(table);
}

Config ReadToml(const std::filesystem::path& file) {
  const bool piped = file == "-";
  return ParseToml(
      ReadFile(piped ? "/dev/stdin" : file, kLargestFile),
      {.name = piped ? "the input" : file.string(), .folder = absolute(file).parent_path()});
}

Config ParseAssignment(std::string_view assignment, std::string_view flag) {
  const auto malformed = [&] {
    return InputError(Formatted("{} takes KEY=VALUE, such as system.p=3, but was given \"{}\".",
                                flag, assignment));
  };
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || assignment.find('\n') < equals) throw malformed();
  RefuseEndlessKeys(assignment, std::string(flag));
  const std::string_view key = assignment.substr(0, equals);
  const std::string value = boost::trim_copy(std::string(assignment.substr(equals + 1)));

  toml::table table;
  try {
    table = toml::parse(Formatted("{} = {}", key, value));
  } catch (const toml::parse_error& error) {
    // What opens like a list, table or string was meant as one.
    if (value.find_first_of("[{\"'") == 0) {
      throw InputError(Formatted("{} {}: the value is not valid TOML. {}.", flag, assignment,
                                 error.description()));
    }
    try {
      table = toml::parse(Formatted("{} = {}", key, Quote(value)));
    } catch (const toml::parse_error&) {
      throw malformed();
    }
  }
  return Converter({.name = std::string(flag), .folder = std::filesystem::current_path()}, false)
      .Convert(table);
}

std::string ToToml(const Config& table) {
  std::string out;
  WriteTable(std::get<Config::Entries>(table.value()), "", out);
  return out;
}

std::string InlineToml(const Config& config) {
  return std::visit(
      []<class T>(const T& value) -> std::string {
        if constexpr (std::is_same_v<T, Config::Entries>) {
          std::string out;
          for (const auto& [key, element] : value) {
            out += Formatted("{}{} = {}", out.empty() ? "" : ", ", Key(key), InlineToml(element));
          }
          return Formatted("{{{}}}", out);
        } else if constexpr (std::is_same_v<T, Config::List>) {
          std::string out;
          for (const Config& element : value)
            out += (out.empty() ? "" : ", ") + InlineToml(element);
          return Formatted("[{}]", out);
        } else if constexpr (std::is_same_v<T, std::string>) {
          return Quote(value);
        } else {
          const std::string text = Formatted("{}", value);
          const bool reads_as_integer = text.find_first_not_of("-0123456789") == std::string::npos;
          return std::is_same_v<T, double> && reads_as_integer ? text + ".0" : text;
        }
      },
      config.value());
}

}  // namespace myna
