#include "server/api/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <spdlog/spdlog.h>

#include <array>
#include <exception>
#include <utility>

#include "server/api/methods.h"

namespace whorl {
namespace {

constexpr std::array<const char*, 5> kFaultNames = {"upkeep", "index_table", "audit_log",
                                                    "access_file", "following"};

class Gauges : public prometheus::Collectable {
 public:
  explicit Gauges(std::function<std::vector<Metrics::Gauge>()> read) : read_(std::move(read)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    for (const Metrics::Gauge& gauge : read_()) {
      if (families.empty() || families.back().name != gauge.name) {
        families.push_back({gauge.name, gauge.help, prometheus::MetricType::Gauge, {}});
      }
      prometheus::ClientMetric& metric = families.back().metric.emplace_back();
      metric.gauge.value = gauge.value;
      if (!gauge.lane.empty()) metric.label.push_back({"lane", gauge.lane});
    }
    return families;
  }

 private:
  const std::function<std::vector<Metrics::Gauge>()> read_;
};

}  // namespace

struct Metrics::Parts {
  using Counters = prometheus::Family<prometheus::Counter>;

  Counters& Family(const char* name, const char* help) const {
    return prometheus::BuildCounter().Name(name).Help(help).Register(*registry);
  }

  const std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  Counters& calls = Family("whorl_calls_total", "Finished calls");
  Counters& faults = Family("whorl_faults_total", "Faults outside any call; the log has each");
  prometheus::Counter& postings =
      Family("whorl_postings_read_total", "Index postings that searches read").Add({});
  prometheus::Counter& screened =
      Family("whorl_fingers_screened_total", "Fingers that searches screened").Add({});
  prometheus::Counter& compared =
      Family("whorl_fingers_compared_total", "Fingers that searches compared in full").Add({});
  prometheus::Gauge& last_backup = prometheus::BuildGauge()
                                       .Name("whorl_last_backup_timestamp_seconds")
                                       .Help("When the newest backup was made, or 0")
                                       .Register(*registry)
                                       .Add({});
  // By method. Looking a series up by its labels is left to the calls that fail.
  std::vector<prometheus::Counter*> successes;
  std::vector<prometheus::Histogram*> durations;

  std::shared_ptr<Gauges> gauges;
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics() : parts_(std::make_unique<Parts>()) {
  auto& durations = prometheus::BuildHistogram()
                        .Name("whorl_call_duration_seconds")
                        .Help("Time from a call's arrival to its reply, unless it was turned away")
                        .Register(*parts_->registry);
  const prometheus::Histogram::BucketBoundaries seconds = {
      0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60};
  for (const Method& method : Methods()) {
    parts_->successes.push_back(&parts_->calls.Add({{"method", method.name}, {"code", "OK"}}));
    parts_->durations.push_back(&durations.Add({{"method", method.name}}, seconds));
  }
  for (const char* kind : kFaultNames) parts_->faults.Add({{"kind", kind}});
}

Metrics::~Metrics() = default;

void Metrics::CountCall(int method, absl::StatusCode code, absl::Duration time) {
  prometheus::Counter& calls = code == absl::StatusCode::kOk
                                   ? *parts_->successes[method]
                                   : parts_->calls.Add({{"method", Methods()[method].name},
                                                        {"code", absl::StatusCodeToString(code)}});
  calls.Increment();
  // Quick refusals would make an overloaded server look fast.
  if (code != absl::StatusCode::kResourceExhausted) {
    parts_->durations[method]->Observe(absl::ToDoubleSeconds(time));
  }
}

void Metrics::CountSearch(const SearchWork& work) {
  parts_->postings.Increment(static_cast<double>(work.postings_read));
  parts_->screened.Increment(static_cast<double>(work.prints_screened));
  parts_->compared.Increment(static_cast<double>(work.prints_compared));
}

void Metrics::ReportFault(Fault fault, const absl::Status& status) {
  const char* const kind = kFaultNames[static_cast<size_t>(fault)];
  parts_->faults.Add({{"kind", kind}}).Increment();
  spdlog::error("{}: {}", kind, std::string(status.message()));
}

void Metrics::SetLastBackup(absl::Time time) {
  parts_->last_backup.Set(static_cast<double>(absl::ToUnixSeconds(time)));
}

absl::StatusOr<int> Metrics::Serve(const std::string& address,
                                   std::function<std::vector<Gauge>()> read_gauges) {
  try {
    parts_->exposer = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return absl::UnavailableError("cannot serve metrics on " + address +
                                  ": it is in use, or is not an IP address of this machine");
  }
  parts_->gauges = std::make_shared<Gauges>(std::move(read_gauges));
  parts_->exposer->RegisterCollectable(parts_->registry);
  parts_->exposer->RegisterCollectable(parts_->gauges);
  return parts_->exposer->GetListeningPorts().front();
}

void Metrics::StopServing() { parts_->exposer.reset(); }

}  // namespace whorl
