// Gaussian processes: the likelihood of six observations, by a Cholesky factorisation and a solve, both in place.
//! groups 1536
//! buffer observations uniform 1179648 -1 1
//! buffer settings uniform 294912 0.3 0.9
//! buffer grads zeros 884736
//! buffer losses zeros 98304
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float2> observations; // Place and value.
[[vk::binding(1)]] StructuredBuffer<float> settings;
[[vk::binding(2)]] RWStructuredBuffer<float> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int N = 6;

struct Process : IDifferentiable
{
    float variance;
    float lengthScale;
    float noise;
    float places[N];
}

// Unrolled, since slangc 2026.14 gets the gradient of these loops wrong otherwise.
[Differentiable]
void factorise(inout float a[N][N])
{
    [ForceUnroll]
    for (int j = 0; j < N; j++)
    {
        float scale = rsqrt(a[j][j]);
        [ForceUnroll]
        for (int i = 0; i < N; i++)
            a[i][j] = i >= j ? a[i][j] * scale : 0;
        [ForceUnroll]
        for (int i = 0; i < N; i++)
        {
            [ForceUnroll]
            for (int k = 0; k < N; k++)
            {
                if (j < k && k <= i)
                    a[i][k] -= a[i][j] * a[k][j];
            }
        }
    }
}

[Differentiable]
float surprise(Process process, uint first)
{
    float a[N][N];
    [ForceUnroll]
    for (int i = 0; i < N; i++)
    {
        [ForceUnroll]
        for (int j = 0; j < N; j++)
        {
            float gap = (process.places[i] - process.places[j]) / process.lengthScale;
            a[i][j] = process.variance * exp(-0.5 * gap * gap);
        }
        a[i][i] += process.noise;
    }
    factorise(a);
    float whitened[N] = {};
    float total = 0;
    [ForceUnroll]
    for (int i = 0; i < N; i++)
    {
        float sum = observations[first + i].y;
        [ForceUnroll]
        for (int k = 0; k < N; k++)
            sum -= a[i][k] * whitened[k];
        whitened[i] = sum / a[i][i];
        total += 0.5 * whitened[i] * whitened[i] + log(a[i][i]);
    }
    return total;
}

Process processAt(uint i)
{
    Process process;
    process.variance = settings[3 * i];
    process.lengthScale = settings[3 * i + 1];
    process.noise = settings[3 * i + 2];
    for (int k = 0; k < N; k++)
        process.places[k] = observations[N * i + k].x;
    return process;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = surprise(processAt(id.x), N * id.x); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var process = diffPair(processAt(id.x));
    bwd_diff(surprise)(process, N * id.x, 1.0);
    uint at = (3 + N) * id.x;
    grads[at] = process.d.variance;
    grads[at + 1] = process.d.lengthScale;
    grads[at + 2] = process.d.noise;
    for (int k = 0; k < N; k++)
        grads[at + 3 + k] = process.d.places[k];
}
