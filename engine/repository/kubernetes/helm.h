// Helm charts.
#pragma once

#include <string>
#include <vector>

#include "engine/repository/kubernetes/manifests.h"

namespace condor_policy::repository::kubernetes {

// The folders of the charts that are no subchart of another.
std::vector<std::string> findCharts(const Tree& tree);
// Files such as values-production.yaml, each for one installation of the chart.
std::vector<std::string> otherValueFiles(const Tree& tree, const std::string& chart);
// What the chart and its subcharts print, with `values` over their own.
Bundle renderChart(const Tree& tree, const std::string& chart, const Data& values);

}  // namespace condor_policy::repository::kubernetes
