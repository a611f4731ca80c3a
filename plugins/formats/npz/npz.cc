#include <algorithm>
#include <map>

#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/description.h"
#include "plugins/common/storage/stacks/stacks.h"
#include "plugins/common/storage/zip_archive.h"
#include "plugins/formats/npz/layouts.h"

namespace myna {
namespace {

// Starts the archive's comment, which NumPy passes over.
constexpr std::string_view kDescribed = "myna ";

class Npz final : public Format, public WritableFormat {
 public:
  struct Options {
    std::optional<bool> stacked;

    void Declare(Schema& schema) { schema.Add("stacked", stacked, kStackedHelp); }
  };

  Npz(Options& options, const Context& /*context*/) : stacked_(options.stacked) {}

  bool Recognizes(const DataSource& source) const override {
    return source.head.starts_with("PK") &&
           (source.extension == ".npz" || source.head.find(".npy") != std::string::npos);
  }

  Document Read(const DataSource& source) const override {
    const ZipArchive zip(source.path);
    NamedArrays arrays;
    for (const ZipArchive::Member& member : zip.members()) {
      if (member.name.ends_with(".npy"))
        arrays.emplace_back(member.name.substr(0, member.name.size() - 4),
                            NumpyArray(member.open, member.size));
    }
    Document document = DocumentOf(std::move(arrays), stacked_, source);
    if (const std::string comment = zip.comment(); comment.starts_with(kDescribed))
      ApplyDescription(comment.substr(kDescribed.size()), document);
    return document;
  }

  // D4RL's names, and Stable Baselines' starts for episodes whose ending is not known.
  std::vector<std::string> Write(const Dataset& data,
                                 const std::filesystem::path& path) const override {
    const int64_t steps = data.steps();
    const auto gather = [&](const auto& part) {
      std::vector<std::remove_cvref_t<decltype(*part(data.episodes[0]).begin())>> all;
      for (const Trajectory& episode : data.episodes)
        std::ranges::copy(part(episode), std::back_inserter(all));
      return std::string(reinterpret_cast<const char*>(all.data()), all.size() * sizeof all[0]);
    };
    const auto flag = [&](bool at_start, std::optional<Ending> only) {
      return NumpyFile("|b1", {steps}, gather([&](const Trajectory& episode) {
                         std::string flags(episode.steps(), '\0');
                         (at_start ? flags.front() : flags.back()) =
                             static_cast<char>(only.value_or(episode.ending) == episode.ending);
                         return flags;
                       }));
    };
    const auto observations = [&](int first) {
      const int64_t size = std::ssize(data.observation_names);
      return NumpyFile("<f8", {steps, size}, gather([&](const Trajectory& episode) {
                         return episode.observations.values().subspan(first * size,
                                                                      episode.steps() * size);
                       }));
    };

    std::map<std::string, std::string> files{{"observations", observations(0)},
                                             {"episode_starts", flag(true, {})}};
    if (data.action_space && data.action_space->discrete) {
      files["actions"] = NumpyFile("<i8", {steps}, gather([](const Trajectory& episode) {
                                     return std::vector<int64_t>(episode.actions.values().begin(),
                                                                 episode.actions.values().end());
                                   }));
    } else if (data.action_space) {
      files["actions"] =
          NumpyFile("<f8", {steps, data.action_space->size()},
                    gather([](const Trajectory& episode) { return episode.actions.values(); }));
    }
    if (data.rewarded)
      files["rewards"] = NumpyFile(
          "<f8", {steps}, gather([](const Trajectory& episode) { return episode.rewards; }));
    if (std::ranges::count(data.episodes, Ending::kRunning, &Trajectory::ending) == 0) {
      files["terminals"] = flag(false, Ending::kTerminated);
      files["timeouts"] = flag(false, Ending::kTruncated);
    }
    const auto complete = std::ranges::count_if(data.episodes, &Trajectory::has_last_observation);
    if (complete == std::ssize(data.episodes)) files["next_observations"] = observations(1);

    std::vector<std::string> notes;
    if (complete > 0 && !files.contains("next_observations"))
      notes.emplace_back("Only some episodes have a last observation, so none was written.");
    if (!files.contains("terminals") &&
        std::ranges::count(data.episodes, Ending::kRunning, &Trajectory::ending) <
            std::ssize(data.episodes))
      notes.emplace_back("Only some episodes say how they ended, so no ending was written.");
    std::string comment = std::string(kDescribed) + DescriptionOf(data);
    if (comment.size() > kLongestZipComment) {
      comment.clear();
      notes.emplace_back("There are too many columns for their names and limits to be written.");
    }
    std::vector<std::pair<std::string, std::string>> members;
    members.reserve(files.size());
    for (auto& [name, bytes] : files) members.emplace_back(name + ".npy", std::move(bytes));
    WriteZip(path, members, comment);
    return notes;
  }

 private:
  std::optional<bool> stacked_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Npz, "npz",
            "NumPy's archives, as Stable Baselines, imitation and D4RL lay them out.")
