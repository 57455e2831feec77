#pragma once

#include <string>
#include <vector>

#include "section.h"

namespace ombre::bench {

/// To three figures, or as a whole number.
std::string rounded(double value);
/// Over the rows that have a value.
double geometricMean(const Column& column, const std::vector<Row>& rows);

/// Its tables, aligned so that a terminal shows them well too.
std::string toMarkdown(const Section& section);
std::string toJson(const std::string& machine, const std::vector<Section>& sections);
/// The speed-ups of the sections that stand beside the peer, as bars.
std::string toSvg(const std::string& machine, const std::vector<Section>& sections);

/// Replaces what stands between `<!-- name -->` and `<!-- /name -->`. Throws if the page lacks them.
void fillIn(std::string& page, const std::string& name, const std::string& text);

}  // namespace ombre::bench
