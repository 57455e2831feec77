StructuredBuffer<float> inputs;
RWStructuredBuffer<float> outputs;
groupshared float tile[4];

[Differentiable]
float angle(float c) { return acos(c); }

[Differentiable]
float guarded(float x)
{
    return (x > 0 ? log(x) : x) + select(x > 0, rsqrt(x), x);
}

[Differentiable]
float swallowed(float x)
{
    float root = sqrt(x);
    return root > 1 ? root : x;
}

[Differentiable]
float grow(float x, int n)
{
    for (int i = 0; i < n; i++)
        x = x * x;
    return x;
}

[Differentiable]
half narrow(float x) { return half(x); }

[shader("compute")] [numthreads(4, 1, 1)]
void slopes(uint id : SV_DispatchThreadID)
{
    var c = diffPair(inputs[id]);
    bwd_diff(angle)(c, 1);
    outputs[id] = c.d;
}

[shader("compute")] [numthreads(4, 1, 1)]
void neighbours(uint id : SV_DispatchThreadID)
{
    tile[id] = sqrt(inputs[id]);
    GroupMemoryBarrierWithGroupSync();
    outputs[id] = tile[3 - id];
}

[shader("compute")] [numthreads(2, 2, 1)]
void grid(uint2 id : SV_DispatchThreadID)
{
    double kept[40];
    for (int i = 0; i < 40; i++)
        kept[i] = 1e300l / (i + id.x - 3.0l * id.y);
    outputs[4 * id.y + id.x] = float(kept[uint(inputs[0])] * 1e-300l);
}

int count(int n) { return n + 1; }
