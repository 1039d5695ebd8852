// Finds one of a hundred fingers, without a server.

#include <iostream>
#include <vector>

#include "core/search/catalog.h"
#include "core/synth/minutia_synth.h"

int main() {
  const auto catalog = whorl::Catalog::Create({});
  if (!catalog.ok()) return 1;
  std::vector<whorl::Catalog::Change> people;
  for (whorl::SubjectKey key = 1; key <= 100; ++key) {
    people.push_back({key, {{.print = whorl::SynthesizePrint(key, /*impression=*/1)}}});
  }
  (*catalog)->Apply(people);

  const whorl::Finger probe[] = {{.print = whorl::SynthesizePrint(42, /*impression=*/2)}};
  const absl::StatusOr<whorl::SearchResult> found = (*catalog)->Search(probe, {});
  if (!found.ok()) return 1;
  for (const whorl::Candidate& candidate : found->candidates) {
    if (candidate.is_match) std::cout << candidate.subject << '\n';
  }
}
