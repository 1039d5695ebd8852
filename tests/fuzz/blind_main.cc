// Takes libFuzzer's place in a build without coverage: runs a target on its seeds, and then on
// -runs=N blind mutations of them, which are the same every time.

#include <algorithm>
#include <array>
#include <iostream>
#include <span>

#include "core/base/random.h"
#include "tests/fuzz/target.h"

namespace whorl::fuzz {
namespace {

void Mutate(std::string& bytes, Random& random) {
  if (bytes.empty()) return;
  constexpr std::array<char, 8> kEdges = {0, 1, '\x7f', '\x80', '\xff', '\n', '-', '9'};
  // Half of the changes go to the start, where lengths and counts are.
  const int size = static_cast<int>(bytes.size());
  const size_t place = random.Below(random.Chance(0.5F) ? std::min(size, 64) : size);
  const size_t length = 1 + random.Below(16);
  switch (random.Below(8)) {
    case 0:
      bytes.resize(place);
      break;
    case 1:
      bytes.erase(place, length);
      break;
    case 2:
      bytes.insert(place, bytes.substr(random.Below(size), length));
      break;
    case 3:
    case 4:
      bytes[place] = kEdges[random.Below(kEdges.size())];
      break;
    default:
      bytes[place] = static_cast<char>(bytes[place] ^ (1 << random.Below(8)));
  }
}

void Run(const Target& target, int runs) {
  const std::vector<std::string> seeds = target.seeds();
  Expect(!seeds.empty(), "a target has seeds");
  for (const std::string& seed : seeds) target.run(seed);
  Random random(1);
  for (int run = 0; run < runs; ++run) {
    std::string bytes = seeds[run % seeds.size()];
    for (int changes = 1 + random.Below(4); changes > 0; --changes) Mutate(bytes, random);
    target.run(bytes);
  }
  std::cerr << "Done " << runs << " runs\n";
}

}  // namespace
}  // namespace whorl::fuzz

int main(int argc, char** argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  int runs = 0;
  for (const std::string flag : std::span(argv, argc)) {
    if (flag.starts_with("-runs=")) runs = std::stoi(flag.substr(flag.find('=') + 1));
  }
  whorl::fuzz::Run(whorl::fuzz::ChosenTarget(), runs);
}
