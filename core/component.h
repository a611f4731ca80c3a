#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/archive.h"
#include "core/config.h"

namespace myna {

class Demonstrations;
class Expert;
class Policy;
class Registry;
class System;
struct Spaces;

/// A kind of plugin, and the folder of a plugin path that holds it.
struct Kind {
  std::string_view name;
  std::string_view folder;
};

/// What every plugin makes. Constructors check their options and partners, and do no other work.
class Component {
 public:
  Component() = default;
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component();

  /// For messages, such as `learner "cmile"`. Like config(), it is set after construction.
  const std::string& label() const { return label_; }
  /// Returns the name and every option, from which the registry makes an equal component.
  virtual Config config() const { return config_; }

  /// Saves whatever has changed since construction, so that Load on an equal component carries on
  /// bit for bit.
  virtual void Save(Archive /*out*/) const {}
  virtual void Load(const Archive& /*in*/) {}

  /// Sentences on anything so far that should lower the user's trust in the result. A run and an
  /// evaluation show those of the system, the expert and the learner.
  virtual std::vector<std::string> warnings() const { return {}; }

 private:
  friend class Registry;

  std::string label_;
  Config config_;
};

/// What a component's constructor can draw on. All of it outlives the component, but the context
/// itself does not: copy it to keep it.
struct Context {
  const Registry* registry = nullptr;  ///< For making nested components.
  int64_t seed = 0;
  const Spaces* spaces = nullptr;
  const System* system = nullptr;
  const Expert* expert = nullptr;
  Demonstrations* demonstrations = nullptr;
  Policy* policy = nullptr;  ///< The policy that a learner starts from and trains.
  std::string label{};       ///< Of the component being made.

  /// Each throws a MismatchError that says what to add if the experiment has no such part.
  const Spaces& RequireSpaces() const;
  const System& RequireSystem() const;
  const Expert& RequireExpert() const;
  Demonstrations& RequireDemonstrations() const;
  Policy& RequirePolicy() const;

  /// Returns a capability: a small interface that only some components inherit. It is found by its
  /// type's name, so declare it in an inline namespace such as `v1`, and change that with it.
  /// `Capability::kDescription` completes "needs ...".
  /// @throws MismatchError, naming both parties, if `partner` lacks it.
  template <class Capability, class Partner>
  Capability& Require(Partner& partner, std::string_view remedy) const {
    auto* capability = dynamic_cast<Capability*>(&partner);
    if (capability == nullptr) throw Mismatch(partner, Capability::kDescription, remedy);
    return *capability;
  }

  /// Returns an error that reads "LABEL needs NEED, which PARTNER does not have. REMEDY".
  MismatchError Mismatch(const Component& partner, std::string_view need,
                         std::string_view remedy) const;
};

}  // namespace myna
