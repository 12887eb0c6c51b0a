#pragma once

#include <sys/resource.h>

#include <chrono>
#include <filesystem>
#include <fstream>

#include "shape.hpp"

/// The folder through which a job hands its input, our answer and our times to the peer's script.
class Exchange {
 public:
  Exchange(std::filesystem::path folder, Shape shape)
      : folder_(std::move(folder)), shape_(std::move(shape)) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }

  void put(const std::string& name, const oc::Features& values) const {
    std::ofstream out(folder_ / name, std::ios::binary);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    for (oc::Index j = 0; j < values.cols(); ++j) {
      const oc::Vector column = values.column(j);
      out.write(reinterpret_cast<const char*>(column.data()),
                column.size() * std::streamsize{sizeof(double)});
    }
  }

  [[nodiscard]] oc::SimulatedCohort put_cohort(oc::Index samples, oc::Index features) const {
    auto cohort = shape_.cohort({samples, features});
    put("x", cohort.x);
    put("y", cohort.trait.values());
    put("class", cohort.label.labels());
    put("time", cohort.survival.time());
    put("event", cohort.survival.event());
    return cohort;
  }

  /// The best of three runs on two threads and on one, and the process's peak memory in bytes.
  /// Other shapes have two threads only, and one run if that is slow.
  void time(
      const std::function<oc::Features(const oc::Run&)>& job,
      const std::function<oc::Features(const oc::Features&)>& answer_of = std::identity()) const {
    oc::Vector measures = oc::Vector::Constant(3, oc::infinity);
    for (const int threads : {2, 1, 2, 1, 2, 1}) {
      if (!shape_.is_paper() && (threads == 1 || (measures[0] > 1 && measures[0] < oc::infinity))) {
        continue;
      }
      const auto start = std::chrono::steady_clock::now();
      const oc::Features answer = job({.threads = threads});
      const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
      measures[2 - threads] = std::min(measures[2 - threads], seconds.count());
      put("answer", answer_of(answer));
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    measures[2] = 1024 * static_cast<double>(usage.ru_maxrss);
    put("measures", measures);
  }

 private:
  std::filesystem::path folder_;
  Shape shape_;
};
