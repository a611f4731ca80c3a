// What the name and shape of an array say about it. The declarations are in core/format.h.
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <set>

#include "core/format.h"

namespace myna {
namespace {

// Whether a name is one of the stems: alone, with a number, or with a separator and anything.
bool HasStem(std::string_view name, std::initializer_list<std::string_view> stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) {
    if (!boost::istarts_with(name, stem)) return false;
    const std::string_view rest = name.substr(stem.size());
    return rest.find_first_not_of("0123456789") == std::string_view::npos ||
           rest.find_first_of("-_./[ ") == 0;
  });
}

std::vector<std::string> WordsOf(std::string_view name) {
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(std::string(name)), boost::is_any_of("-_./[]() "),
               boost::token_compress_on);
  return words;
}

}  // namespace

bool IsObservationName(std::string_view name) {
  return HasStem(name, {"obs", "observation", "observations"});
}

bool IsActionName(std::string_view name) {
  if (!HasStem(name, {"act", "acts", "action", "actions"})) return false;
  static const std::set<std::string> kAnywhere{
      "flag",  "flags",   "invalid",   "logit",         "logits",     "logp",
      "logpi", "logprob", "logprobs",  "mask",          "masks",      "prob",
      "probs", "valid",   "timestamp", "probabilities", "probability"};
  static const std::set<std::string> kAlone{"done",    "ok",        "pad",    "padded",
                                            "padding", "saturated", "success"};
  const std::vector<std::string> words = WordsOf(name);
  for (size_t k = 1; k < words.size(); ++k) {
    if (kAnywhere.contains(words[k]) || (words.size() == 2 && kAlone.contains(words[k])) ||
        (words[k - 1] == "is" && !words[k].empty() && words[k][0] >= 'a') ||
        (words[k - 1] == "log" && (words[k] == "p" || words[k] == "pi")))
      return false;
  }
  return true;
}

bool IsImage(std::string_view name, std::span<const int64_t> shape, size_t item_bytes) {
  constexpr int64_t kLeastSide = 8;
  constexpr int64_t kLeastJpeg = 300;
  if (shape.size() < 2 || IsActionName(name.substr(name.rfind('/') + 1))) return false;
  static const std::set<std::string> kWords{"depth",  "image", "images",      "img",
                                            "pixels", "rgb",   "segmentation"};
  const bool named = std::ranges::any_of(
      WordsOf(name), [](const std::string& word) { return kWords.contains(word); });
  if (shape.size() == 2) return item_bytes == 1 && shape[1] >= (named ? kLeastSide : kLeastJpeg);
  return item_bytes == 1 || named || std::ranges::count_if(shape.subspan(1), [](int64_t side) {
                                       return side >= kLeastSide;
                                     }) > 1;
}

}  // namespace myna
