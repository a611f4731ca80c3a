
#include "core/certificate.h"
#include "tests/contract/partners.h"

namespace myna::testing {
namespace {

TEST_CASE("a certificate tells states apart, row by row, and survives being saved" *
          Cure("Embed must be one to one and treat each row alone. Save and Load must cover what "
               "Fit changes.")) {
  for (const std::string& name : Every(Certificate::kKind)) {
    CAPTURE(name);
    const Rig rig = PartnersOf(Certificate::kKind, name);
    const auto certificate = rig.Make<Certificate>(name);
    const Table<> x = RandomRows(70, rig.context.system->Bind("state", {}).size);
    if (auto* learned = dynamic_cast<LearnedCertificate*>(certificate.get())) {
      learned->Fit(x.view(), Table<>(x.view() / 2).view());
      CHECK(learned->fitted());
    }
    Table<> z(70, certificate->size());
    certificate->Embed(x.view(), z.span());
    for (int i = 1; i < 70; ++i) CHECK((z[i] - z[0]).norm() > 0);

    const Archive state;
    certificate->Save(state);
    const auto again = Plugins().Make<Certificate>(certificate->config(), rig.context);
    again->Load(state);
    Table<> alone(1, again->size());
    again->Embed(x.view().bottomRows(1), alone.span());
    CHECK(alone[0] == z[69]);
  }
}

}  // namespace
}  // namespace myna::testing
