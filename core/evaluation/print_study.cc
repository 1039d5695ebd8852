#include "core/evaluation/print_study.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/evaluation/error_rates.h"
#include "core/evaluation/print_trials.h"
#include "core/search/scores.h"

namespace whorl {
namespace {

constexpr double kPenetrationPercents[] = {1, 2, 5, 10, 20};
constexpr double kWidestPenetrationPercent = 30;

std::string Percent(double share) { return Fixed(100 * share); }

double ShareBeyond(std::span<const size_t> ranks, size_t last_rank) {
  const auto beyond = std::ranges::count_if(ranks, [&](size_t rank) { return rank > last_rank; });
  return static_cast<double>(beyond) / static_cast<double>(ranks.size());
}

Curve DetCurve(std::string name, const ErrorRates& rates) {
  Curve curve{std::move(name)};
  for (const OperatingPoint& point : rates.Det()) {
    curve.points.push_back({100 * point.false_match_rate, 100 * point.false_non_match_rate});
  }
  return curve;
}

// Gathers the results of the trials into tables, a row for each index, and plots, a curve for each.
class Writer {
 public:
  Writer(const Protocol& protocol, const SearchOptions& options)
      : gallery_(protocol.gallery.size()), options_(options) {
    preselection_.rows = {{"index"}};
    for (const double percent : kPenetrationPercents) {
      preselection_.rows[0].push_back(absl::StrCat(percent, "%"));
    }
    const std::string among = absl::StrCat(" among ", gallery_, " fingers");
    preselection_.title += among;
    searches_.title += among;
  }

  void AddComparisons(Comparisons comparisons) {
    const size_t genuine = comparisons.genuine.size();
    const size_t impostor = comparisons.impostor.size();
    const ErrorRates rates(std::move(comparisons.genuine), std::move(comparisons.impostor));
    const OperatingPoint usual = rates.At(ScoreOfRate(kDefaultFalseMatchRate));
    matcher_.rows.push_back(
        {absl::StrCat(genuine), absl::StrCat(impostor), Percent(rates.EqualErrorRate()),
         Percent(rates.AtFalseMatchRate(1e-3).false_non_match_rate),
         Percent(usual.false_non_match_rate), Fixed(100 * usual.false_match_rate, 4),
         Percent(rates.At(20).false_match_rate),
         Fixed(1e6 * comparisons.cpu_seconds / static_cast<double>(genuine + impostor), 1)});
    det_.curves.push_back(DetCurve("matcher", rates));
  }

  void AddPreselection(const std::string& name, std::span<const size_t> ranks) {
    const auto fingers = [&](double percent) {
      return static_cast<size_t>(percent * static_cast<double>(gallery_) / 100);
    };
    auto& row = preselection_.rows.emplace_back(1, name);
    for (const double percent : kPenetrationPercents) {
      row.push_back(fingers(percent) == 0 ? "" : Percent(ShareBeyond(ranks, fingers(percent))));
    }
    Curve& curve = penetration_.curves.emplace_back(Curve{name});
    const size_t widest = std::max<size_t>(fingers(kWidestPenetrationPercent), 1);
    for (size_t count = 1; count <= widest; count += 1 + count / 16) {
      curve.points.push_back({100 * static_cast<double>(count) / static_cast<double>(gallery_),
                              100 * ShareBeyond(ranks, count)});
    }
  }

  void AddSearches(const std::string& name, Searches searches) {
    const ErrorRates rates(searches.mate_scores, searches.best_other_scores);
    const OperatingPoint usual = rates.At(SearchThreshold(options_.false_alarm_rate, gallery_));
    searches_.rows.push_back({name, Percent(ShareBeyond(searches.ranks, 1)),
                              Percent(rates.AtFalseMatchRate(0.01).false_non_match_rate),
                              Percent(usual.false_non_match_rate),
                              Percent(usual.false_match_rate)});
    identification_.curves.push_back(DetCurve(name, rates));
    Curve& curve = cmc_.curves.emplace_back(Curve{name});
    for (int rank = 1; rank <= options_.max_candidates; ++rank) {
      curve.points.push_back({1.0 * rank, 100 - 100 * ShareBeyond(searches.ranks, rank)});
    }

    std::ranges::sort(searches.seconds);
    const auto count = static_cast<double>(searches.seconds.size());
    const auto milliseconds = [&](double quantile) {
      return Fixed(1e3 * searches.seconds[std::lrint(quantile * (count - 1))]);
    };
    const auto mean = [&](uint64_t total) { return Fixed(static_cast<double>(total) / count, 0); };
    const SearchWork& work = searches.work;
    costs_.rows.push_back({name, Fixed(1e3 * searches.cpu_seconds / count), milliseconds(0.5),
                           milliseconds(0.99), mean(work.buckets_read), mean(work.postings_read),
                           mean(work.prints_overlaid), mean(work.prints_screened),
                           mean(work.prints_compared)});
    sizes_.rows.push_back(
        {name, absl::StrCat(searches.memory_bytes / gallery_),
         Fixed(1e6 * searches.build_cpu_seconds / static_cast<double>(gallery_), 1)});
  }

  Report Finish() const {
    return {{matcher_, preselection_, searches_, costs_, sizes_},
            {det_, penetration_, cmc_, identification_}};
  }

 private:
  const size_t gallery_;
  const SearchOptions& options_;

  ReportTable matcher_ = {"matcher",
                          "One finger against one, errors in percent",
                          {{"genuine", "impostor", "EER", "FNMR at FMR 0.1", "FNMR by default",
                            "FMR by default", "FMR at score 20", "CPU us"}}};
  ReportTable preselection_ = {"preselection",
                               "Pre-selection error in percent, by penetration rate"};
  ReportTable searches_ = {
      "searches",
      "Errors in percent of a search",
      {{"index", "rank-1 miss", "FNIR at FPIR 1", "FNIR by default", "FPIR by default"}}};
  ReportTable costs_ = {"costs",
                        "The cost of a search",
                        {{"index", "CPU ms", "p50 ms", "p99 ms", "buckets", "postings", "overlaid",
                          "screened", "compared"}}};
  ReportTable sizes_ = {"sizes", "The cost of a finger", {{"index", "bytes", "CPU us to index"}}};

  Plot det_ = {"det", "Detection error trade-off", {"FMR (%)", true}, {"FNMR (%)"}};
  Plot penetration_ = {"penetration",
                       "Pre-selection error against penetration rate",
                       {"Penetration rate (%)"},
                       {"Pre-selection error (%)"}};
  Plot cmc_ = {"cmc", "Cumulative match characteristic", {"Rank"}, {"Mates found (%)"}};
  Plot identification_ = {
      "identification", "Misses against false alarms", {"FPIR (%)", true}, {"FNIR (%)"}};
};

}  // namespace

absl::StatusOr<Report> StudyPrints(std::span<const LabelledPrint> prints, const PrintStudy& study) {
  WHORL_ASSIGN_OR_RETURN(const Protocol protocol, Protocol::Create(prints, study));
  Writer writer(protocol, study.search);
  writer.AddComparisons(RunComparisons(protocol, study));
  for (const auto& [name, options] : study.indexes) {
    WHORL_ASSIGN_OR_RETURN(const std::vector<size_t> ranks,
                           RunPreselection(protocol, options, study));
    writer.AddPreselection(name, ranks);
    WHORL_ASSIGN_OR_RETURN(Searches searches, RunSearches(protocol, options, study));
    writer.AddSearches(name, std::move(searches));
  }
  return writer.Finish();
}

}  // namespace whorl
