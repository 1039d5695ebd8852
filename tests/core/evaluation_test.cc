#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "core/evaluation/print_study.h"
#include "tests/core/prints.h"
#include "tests/support/testing.h"

namespace whorl::test {
namespace {

// From the first row of figures.
double Cell(const Report& report, const std::string& name, const std::string& column) {
  const auto& rows = std::ranges::find(report.tables, name, &ReportTable::name)->rows;
  return std::stod(rows[1].at(std::ranges::find(rows[0], column) - rows[0].begin()));
}

PrintStudy DefaultStudy(int strangers) {
  PrintStudy study;
  study.indexes = {{"triplet", {}}};
  study.strangers = strangers;
  return study;
}

// Ten fingers, each with one print as all three of its impressions.
std::vector<LabelledPrint> PerfectSet() {
  std::vector<LabelledPrint> prints;
  for (int finger = 0; finger < 10; ++finger) {
    for (int k = 1; k <= 3; ++k) prints.push_back({finger, k, SynthesizePrint(finger, 1)});
  }
  return prints;
}

TEST(PrintStudy, CountsUnusableAndMislabelledPrintsAsMisses) {
  std::vector<LabelledPrint> prints = PerfectSet();
  prints[1].print = absl::InvalidArgumentError("a probe");
  prints[3].print = absl::InvalidArgumentError("a reference, with two probes");
  prints[7].print = SynthesizePrint(9, 1);
  const Report report = StudyPrints(prints, DefaultStudy(491)).value();
  EXPECT_EQ(Cell(report, "matcher", "genuine"), 20);
  EXPECT_EQ(Cell(report, "matcher", "impostor"), 17 * 8);
  EXPECT_EQ(Cell(report, "matcher", "FNMR by default"), 20);
  EXPECT_EQ(Cell(report, "preselection", "1%"), 20);
  EXPECT_EQ(Cell(report, "searches", "rank-1 miss"), 20);
  EXPECT_NEAR(Cell(report, "searches", "FPIR by default"), 100.0 / 17, 0.01);
}

TEST(PrintStudy, EnrolsTheChosenImpression) {
  std::vector<LabelledPrint> prints = PerfectSet();
  prints[0].print = SynthesizePrint(99, 1);
  PrintStudy study = DefaultStudy(0);
  EXPECT_EQ(Cell(StudyPrints(prints, study).value(), "matcher", "FNMR by default"), 10);
  study.enrolled_impression = 2;
  EXPECT_EQ(Cell(StudyPrints(prints, study).value(), "matcher", "FNMR by default"), 5);
  study.enrolled_impression = 4;
  EXPECT_TRUE(absl::IsInvalidArgument(StudyPrints(prints, study).status()));
}

using RealTemplatesTest = RealDataTest;

TEST_F(RealTemplatesTest, MatesAreFoundAndScoresKeepTheirMeaning) {
  for (const auto& [set, most_misses] : {std::pair{"fvc2002-db1a", 1.3}, {"fvc2002-db3a", 8.1}}) {
    SCOPED_TRACE(set);
    const auto prints = ReadPrintSet(Path("templates") / set).value();
    const Report report = StudyPrints(prints, DefaultStudy(0)).value();
    EXPECT_LE(Cell(report, "matcher", "FNMR at FMR 0.1"), most_misses);
    EXPECT_LE(Cell(report, "searches", "rank-1 miss"), most_misses);
    EXPECT_THAT(Cell(report, "matcher", "FMR at score 20"),
                ::testing::AllOf(::testing::Ge(0.3), ::testing::Le(2)));
  }
}

}  // namespace
}  // namespace whorl::test
