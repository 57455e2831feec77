// A texture as a small grid of features, which a network with one hidden layer turns into colours.
import ombre;

static const int kCells = 24;
static const int kHidden = 16;

[Differentiable]
float4 features(DiffBuffer<float4> grid, no_diff float2 uv)
{
    let at = saturate(uv) * (kCells - 1);
    let corner = min(uint2(at), kCells - 2);
    let t = at - corner;
    let first = corner.y * kCells + corner.x;
    return lerp(lerp(grid[first], grid[first + 1], t.x), lerp(grid[first + kCells], grid[first + kCells + 1], t.x), t.y);
}

struct Neuron : IDifferentiable
{
    float4 weights;
    float bias;
    float3 color;
}

[Differentiable]
float3 sample(no_diff float2 uv, DiffBuffer<float4> grid, DiffBuffer<Neuron> neurons)
{
    let input = features(grid, uv);
    float3 sum = 0;
    for (int i = 0; i < kHidden; i++)
        sum += neurons[i].color * max(dot(neurons[i].weights, input) + neurons[i].bias, 0);
    return 1 / (1 + exp(-sum));
}
