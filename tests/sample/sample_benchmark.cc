// The CPU time of extraction and of reading files. With WHORL_TEST_DATA it covers real ones too.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "core/extract/extractor.h"
#include "core/sample/sample.h"
#include "core/synth/image_synth.h"
#include "tests/sample/sample_files.h"

namespace whorl::test {
namespace {

using std::filesystem::path;

// Reports the mean time of `work` for one of `inputs`.
template <typename Input, typename Work>
void Add(const std::string& name, std::vector<Input> inputs, Work work) {
  benchmark::RegisterBenchmark(name.c_str(), [inputs = std::move(inputs),
                                              work](benchmark::State& state) {
    while (state.KeepRunningBatch(std::ssize(inputs))) {
      for (const Input& input : inputs) benchmark::DoNotOptimize(work(input));
    }
  })->Unit(benchmark::kMillisecond);
}

void AddFiles(const std::string& name, std::vector<std::string> files) {
  Add("ReadSample/" + name, std::move(files),
      [](const std::string& file) { return ReadSample(file); });
}

void AddSynthetic() {
  const GreyImage touch = SyntheticFinger(1).Impression(1);
  const GreyImage fine = *Resize(touch, 2 * touch.width, 2 * touch.height);
  GreyImage unlabelled = touch;
  unlabelled.dpi = 0;
  Add("Extract/synthetic", std::vector{touch}, Extract);
  Add("Extract/ten_times_the_area",
      std::vector{Slap(std::vector(8, touch), {0, 0, 0, 0, 0, 0, 0, 116})}, Extract);
  AddFiles("png", {Encode(touch, Container::kPng)});
  AddFiles("png_1000_dpi", {Encode(fine, Container::kPng)});
  AddFiles("png_without_dpi", {Encode(unlabelled, Container::kPng)});
  AddFiles("slap",
           {Transaction({Type4({kRightSlap, Slap(std::vector(4, touch), {150, 0, 40, 260})})})});
  AddFiles("template", {*WriteTemplate(ReadSample(touch)->fingers, MinutiaeStandard::kIso2005)});
}

std::string Bytes(const path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

std::set<path> Sorted(const path& folder) {
  return {std::filesystem::directory_iterator(folder), {}};
}

void AddReal(const path& data) {
  for (const path& set : Sorted(data / "images")) {
    std::vector<GreyImage> images;
    int index = 0;
    for (const path& file : Sorted(set)) {
      if (index++ % 9 != 0) continue;  // Every finger and every impression comes up.
      const GreyImage image = *ReadImage(file);
      images.push_back(
          *Resize(image, image.width * kCoreDpi / image.dpi, image.height * kCoreDpi / image.dpi));
    }
    Add("Extract/" + set.filename().string(), std::move(images), Extract);
  }
  std::vector<std::string> compressed;
  for (const path& file : Sorted(data / "formats/wsq")) {
    if (file.extension() == ".wsq") compressed.push_back(Bytes(file));
  }
  Add("DecodeImage/wsq", std::move(compressed), DecodeImage);
  for (const char* name : {"type-4-tpcard.an2", "type-4-14-slaps.an2"})
    AddFiles(name, {Bytes(data / "formats/nist-itl" / name)});
}

}  // namespace
}  // namespace whorl::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  whorl::test::AddSynthetic();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
  if (const char* data = std::getenv("WHORL_TEST_DATA")) whorl::test::AddReal(data);
  benchmark::RunSpecifiedBenchmarks();
}
