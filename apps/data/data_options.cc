#include "apps/data/data_options.h"

#include <algorithm>
#include <ranges>

#include "core/error.h"
#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {
namespace {

Config::List AsList(const Config& config) {
  return config.If<Config::List>() != nullptr ? *config.If<Config::List>() : Config::List{config};
}

}  // namespace

std::vector<double> PerAction::For(size_t actions, std::string_view key) const {
  if (!bare && items.size() != actions)
    throw InputError(Formatted("demonstrations.{} has {} numbers, but the data have {} actions.",
                               key, items.size(), actions));
  return bare ? std::vector(actions, items[0]) : items;
}

PerAction OptionType<PerAction>::Read(const Config& config) {
  if (config.If<Config::List>() == nullptr) return {.items = {OptionType<double>::Read(config)}};
  return {.items = OptionType<std::vector<double>>::Read(config), .bare = false};
}

Config OptionType<PerAction>::Write(const PerAction& numbers) {
  return numbers.bare ? OptionType<double>::Write(numbers.items[0])
                      : OptionType<std::vector<double>>::Write(numbers.items);
}

ColumnList OptionType<ColumnList>::Read(const Config& config) {
  ColumnList list;
  if (const auto* text = config.If<std::string>()) {
    for (const auto part : std::views::split(*text, ','))
      list.items.emplace_back(Trim({part.begin(), part.end()}));
    return list;
  }
  for (const Config& item : AsList(config)) {
    if (item.If<std::string>() == nullptr && item.If<int64_t>() == nullptr)
      throw item.Expected("a column's name, a pattern or a position");
    list.items.push_back(item.If<int64_t>() != nullptr ? std::to_string(*item.If<int64_t>())
                                                       : *item.If<std::string>());
  }
  return list;
}

Config OptionType<ColumnList>::Write(const ColumnList& list) {
  return OptionType<std::vector<std::string>>::Write(list.items);
}

PathList OptionType<PathList>::Read(const Config& config) {
  PathList list;
  for (const Config& item : AsList(config))
    list.items.push_back(OptionType<std::filesystem::path>::Read(item));
  if (list.items.empty()) throw config.Expected("at least one path");
  return list;
}

Config OptionType<PathList>::Write(const PathList& list) {
  return list.items.size() == 1 ? Config(list.items[0].string())
                                : OptionType<std::vector<std::filesystem::path>>::Write(list.items);
}

bool DataOptions::scaled() const {
  return std::ranges::any_of(action_scale.items, [](double factor) { return factor != 1; });
}

void DataOptions::Declare(Schema& schema) {
  schema.Add("path", path, "A file, a folder, or a list of files.");
  schema.Add("actions_path", actions_path, "The same for the actions, if they are apart.");
  schema.Add("format", format, "By default, the one that recognises the file.");
  schema.Add("observations", observations, "Their columns.");
  schema.Add("actions", actions, "Their columns.");
  schema.Add("episode", episode, "The column that changes from one episode to the next.");
  schema.Add("reward", reward, "Its column.");
  schema.Add("terminated", terminated, "The column that is 1 where the task ends.");
  schema.Add("truncated", truncated, "The column that is 1 where time runs out.");
  schema.Add("episode_length", episode_length, "Also end an episode after this many steps.")
      .AtLeast(1);
  schema.Add("episodes", episodes, "Use only the first this many.").AtLeast(1);
  schema.Add("shift", shift, "Pair each observation with the action this many rows later.")
      .AtLeast(-1000)
      .AtMost(1000);
  schema.Add("trim", trim, "Drop what was recorded after a flag, or the system, ends an episode.");
  schema.Add("action_scale", action_scale, "Multiplies the actions: one factor, or one for each.");
  schema
      .Add("choices", choices,
           "Without a system: the number of discrete actions, or 0 for real ones.")
      .AtLeast(0)
      .AtMost(1e6);
  schema.Add("action_low", action_low, "Without a system: the actions' lower limit, or each one's.")
      .AllowInfinite();
  schema.Add("action_high", action_high, "And the upper.").AllowInfinite();
  schema.Add("size_limit", size_limit, "The most gigabytes of numbers to unpack.").Above(0);
}

}  // namespace myna
