// Vulkan lets a driver compute these by formulas that overflow or cancel far out, as SwiftShader does.
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    SLOPE(tanh(x), 200, 1, 0)
    SLOPE(tanh(x), -1e30, -1, 0)
    SLOPE(asinh(x), -3000, -8.6995148, 3.3333331e-4)
    SLOPE(asinh(x), -1e5, -12.2060726, 1e-5)
    SLOPE(asinh(x), 1e30, 69.7707000, 0)
    SLOPE(acosh(x), 5000, 9.2103404, 2e-4)
    SLOPE(acosh(x), 1e30, 69.7707000, 0)
    SLOPE(atan(x), -1e30, -1.5707963, 0)
    SLOPE(exp(x), -1e30, 0, 0)
    SLOPE(log(x), 1e38, 87.4982335, 0)
    SLOPE(sinh(x), -80, -2.7703112e34, 2.7703112e34)
    SLOPE(cosh(x), -80, 2.7703112e34, -2.7703112e34)
    SLOPE(1 / (1 + exp(-x)), -200, 0, 0)
}
