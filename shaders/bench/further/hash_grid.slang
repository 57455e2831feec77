// Field fitting: eight levels of hashed, smoothly interpolated features, with gradients for the tables and the point.
//! groups 256
//! buffer tables uniform 65536 -1 1
//! buffer points uniform 49152 0 1
//! buffer tableGrads zeros 65536
//! buffer pointGrads zeros 49152
//! buffer losses zeros 16384
//! compare tableGrads pointGrads
[[vk::binding(0)]] StructuredBuffer<float2> tables;
[[vk::binding(1)]] StructuredBuffer<float> points;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> tableGrads;
[[vk::binding(3)]] RWStructuredBuffer<float> pointGrads;
[[vk::binding(4)]] RWStructuredBuffer<float> losses;

static const int kLevels = 8;
static const uint kTableSize = 4096;

[BackwardDerivative(featureBackward)]
float2 feature(uint at) { return tables[at]; }

void featureBackward(uint at, float2 d)
{
    tableGrads[2 * at].add(d.x);
    tableGrads[2 * at + 1].add(d.y);
}

uint slotOf(uint3 cell) { return (cell.x ^ (cell.y * 2654435761u) ^ (cell.z * 805459861u)) % kTableSize; }

[Differentiable]
float2 sampleLevel(int level, float3 p)
{
    float3 scaled = p * float(4 + 3 * level * level);
    uint3 cell = uint3(floor(scaled));
    float3 f = scaled - float3(cell);
    f = f * f * (3 - 2 * f);
    float2 sum = 0;
    [ForceUnroll]
    for (uint corner = 0; corner < 8; corner++)
    {
        uint3 offset = (corner >> uint3(0, 1, 2)) & 1;
        float3 w = select(offset == 1, f, 1 - f);
        sum += w.x * w.y * w.z * feature(level * kTableSize + slotOf(cell + offset));
    }
    return sum;
}

[Differentiable]
float loss(float3 p)
{
    float2 encoded[kLevels];
    [MaxIters(kLevels)]
    for (int level = 0; level < kLevels; level++)
        encoded[level] = sampleLevel(level, p);
    float value = 0;
    [MaxIters(kLevels)]
    for (int level = 0; level < kLevels; level++)
        value += encoded[level].x * tanh(encoded[(level + 1) % kLevels].y) / (level + 1);
    float error = value - (length(p - 0.5) - 0.3);
    return error * error;
}

float3 pointAt(uint i) { return float3(points[3 * i], points[3 * i + 1], points[3 * i + 2]); }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(pointAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var p = diffPair(pointAt(id.x));
    bwd_diff(loss)(p, 1.0);
    for (int c = 0; c < 3; c++)
        pointGrads[3 * id.x + c] = p.d[c];
}
