// A signed distance field: eight levels of hashed features, and a network of 16, 32 and 1 units.

import ombre;

static const int kLevels = 8;
static const uint kTableSize = 16384;
static const int kHidden = 32;

uint slotOf(uint3 cell) { return (cell.x ^ (cell.y * 2654435761u) ^ (cell.z * 805459861u)) % kTableSize; }

[Differentiable]
float2 sampleLevel(DiffBuffer<float2> tables, int level, float3 p)
{
    let scaled = p * float(4 + 3 * level * level);
    let cell = uint3(floor(scaled));
    let f = scaled - float3(cell);
    float2 sum = 0;
    for (uint corner = 0; corner < 8; corner++)
    {
        let offset = (corner >> uint3(0, 1, 2)) & 1;
        let w = select(offset == 1, f, 1 - f);
        sum += w.x * w.y * w.z * tables[level * kTableSize + slotOf(cell + offset)];
    }
    return sum;
}

/// A row of `first` has a weight for each feature, and then a bias.
[Differentiable]
float field(float3 p, DiffBuffer<float2> tables, DiffBuffer<float> first, DiffBuffer<float> second)
{
    float2 features[kLevels];
    for (int level = 0; level < kLevels; level++) features[level] = sampleLevel(tables, level, p);
    float value = 0;
    for (int unit = 0; unit < kHidden; unit++)
    {
        let row = unit * (2 * kLevels + 1);
        float sum = first[row + 2 * kLevels];
        for (int i = 0; i < 2 * kLevels; i++) sum += first[row + i] * features[i / 2][i % 2];
        value += second[unit] * nn::relu(sum);
    }
    return value;
}

/// With the slope that autograd takes by `create_graph=True`.
[Differentiable]
float fieldAndSlope(float3 p, DiffBuffer<float2> tables, DiffBuffer<float> first, DiffBuffer<float> second,
                    out float3 slope)
{
    var at = diffPair(p);
    let value = value_and_bwd_diff(field)(at, tables, first, second, 1.0);
    slope = at.d;
    return value;
}
