// The neural texture of the folder above, 64 wide and from the library's layers. It has five times the weights, and so a
// fifth of the threads.
//! groups 13
//! buffer first.values uniform 1088 -0.25 0.25
//! buffer first.gradients zeros 1088
//! buffer second.values uniform 4160 -0.25 0.25
//! buffer second.gradients zeros 4160
//! buffer last.values uniform 195 -0.25 0.25
//! buffer last.gradients zeros 195
//! compare second.gradients
import ombre;

nn.Dense<16, 64> first;
nn.Dense<64, 64> second;
nn.Dense<64, 3> last;

float[16] encode(float2 uv)
{
    float x[16];
    [ForceUnroll]
    for (int i = 0; i < 16; i++)
        x[i] = sin(uv[i / 2 % 2] * (3.14159265 * (1 << i / 4)) + i % 2 * 1.57079633);
    return x;
}

[Differentiable]
float[64] hidden(no_diff float2 uv) { return nn.leakyRelu(first(no_diff encode(uv)), 0.1); }

[Differentiable]
float lossOf(float sums[64], no_diff float2 uv)
{
    let y = nn.leakyRelu(last(nn.leakyRelu(sums, 0.1)), 0.1);
    let error = float3(y[0], y[1], y[2]) - float3(uv, uv.x * uv.y);
    return dot(error, error);
}

[Differentiable]
float loss(no_diff float2 uv) { return lossOf(second(hidden(uv)), uv); }

float2 uvAt(uint i) { return (float2(i % 64, i / 64) + 0.5) / float2(64, 13); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(loss)(uvAt(id.x), 1.0); }

// The middle layer's gradient, as an outer product.
[shader("compute")] [numthreads(64, 1, 1)]
void reference(uint3 id: SV_DispatchThreadID)
{
    let x = hidden(uvAt(id.x));
    var sums = diffPair(second(x));
    bwd_diff(lossOf)(sums, uvAt(id.x), 1.0);
    for (int row = 0; row < 64; row++)
    {
        InterlockedAdd(second.gradients[0].bias[row], sums.d[row]);
        for (int column = 0; column < 64; column++)
            InterlockedAdd(second.gradients[0].weight[row][column], sums.d[row] * x[column]);
    }
}
