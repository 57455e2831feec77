#pragma once

#include <string>
#include <string_view>

#include "runtime/arrays/array.h"

namespace ombre::arrays {

/// The contents of a .npy file of booleans, integers or floats, in either order and either byte order.
Array decodeNpy(std::string_view file);
std::string encodeNpy(const Array& array);

Array readNpy(const std::string& path);

}  // namespace ombre::arrays
