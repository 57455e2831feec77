// Transformers: layer normalisation and a GELU over a row of 32, with gradients for the row, the gains and the biases.
//! groups 128
//! buffer rows uniform 262144 -2 2
//! buffer affine uniform 64 0.5 1.5
//! buffer upstream uniform 262144 -1 1
//! buffer rowGrads zeros 262144
//! buffer affineGrads zeros 64
//! buffer outputs zeros 262144
//! compare rowGrads affineGrads
[[vk::binding(0)]] StructuredBuffer<float> rows;
[[vk::binding(1)]] StructuredBuffer<float> affine;
[[vk::binding(2)]] StructuredBuffer<float> upstream;
[[vk::binding(3)]] RWStructuredBuffer<float> rowGrads;
[[vk::binding(4)]] RWByteAddressBuffer affineGrads;
[[vk::binding(5)]] RWStructuredBuffer<float> outputs;

static const int kWidth = 32;
typealias Row = float[kWidth];

[BackwardDerivative(parameterBackward)]
float parameter(int at) { return affine[at]; }

void parameterBackward(int at, float d) { affineGrads.InterlockedAddF32(4 * at, d); }

[Differentiable]
float gelu(float x) { return 0.5 * x * (1 + tanh(0.7978846 * (x + 0.044715 * x * x * x))); }

[Differentiable]
Row normalise(Row x)
{
    float mean = 0;
    [MaxIters(kWidth)]
    for (int i = 0; i < kWidth; i++)
        mean += x[i] / kWidth;
    float variance = 1e-5;
    [MaxIters(kWidth)]
    for (int i = 0; i < kWidth; i++)
        variance += (x[i] - mean) * (x[i] - mean) / kWidth;
    Row y;
    [MaxIters(kWidth)]
    for (int i = 0; i < kWidth; i++)
        y[i] = gelu((x[i] - mean) * rsqrt(variance) * parameter(i) + parameter(kWidth + i) - 1);
    return y;
}

Row read(StructuredBuffer<float> from, uint row)
{
    Row x;
    for (int i = 0; i < kWidth; i++)
        x[i] = from[kWidth * row + i];
    return x;
}

void write(RWStructuredBuffer<float> to, uint row, Row x)
{
    for (int i = 0; i < kWidth; i++)
        to[kWidth * row + i] = x[i];
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { write(outputs, id.x, normalise(read(rows, id.x))); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var x = diffPair(read(rows, id.x));
    bwd_diff(normalise)(x, read(upstream, id.x));
    write(rowGrads, id.x, x.d);
}
