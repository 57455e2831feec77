#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ombre::bench {

class Rig;

/// What one row measured. Each key ends in its unit: `_ms`, `_mb` or `_kb`.
using Figures = std::map<std::string, double>;

struct Row {
  std::string name;
  /// Throws if a program fails or a result is wrong.
  std::function<Figures(const Rig&)> measure;
  Figures figures;
  std::string failure;
};

struct Column {
  std::string title;
  std::string figure;
  std::string dividedBy;  // With this, the column is a ratio.

  /// NaN if the row has no such figure.
  double valueIn(const Row& row) const;
};

struct Section {
  std::string name;
  std::string rowTitle;
  std::vector<std::vector<Column>> tables;  // Each shows all the rows.
  std::vector<Row> rows;
  bool besidePeer = false;  // Such a section has its ratios averaged and charted.
};

/// Every file of a folder below shaders/bench, beside the peer.
Section workloadSection(std::string name, const std::string& folder);
/// Derivatives that the peer cannot take.
Section beyondSection();
/// `ombre run` and `ombre check`.
Section commandSection();
/// One gradient through each interface, beside SlangPy.
Section interfaceSection();
/// Whole steps of training from Python, beside plain PyTorch, Warp and SlangPy.
Section trainingSection();
/// Generated programs, and the same at ten times the size.
Section scalingSection();

}  // namespace ombre::bench
