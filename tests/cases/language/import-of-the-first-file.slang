//! buffer data = 1
//! expect data = 6
import imports.asks_the_first_file;

public static const float kFactor = 6;
RWStructuredBuffer<float> data;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { data[0] = scaled(data[0]); }
