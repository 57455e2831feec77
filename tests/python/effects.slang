// Functions that do more than give a result.
import ombre;

uint draw(RWStructuredBuffer<uint> state, uint i) { return (state[i] = state[i] * 5 + 1) % 8; }
uint drawAt(uint* state) { return (*state = *state * 5 + 1) % 8; }

[Differentiable] float noisy(float x, RWStructuredBuffer<uint> state, uint i) { return x * no_diff draw(state, i); }
[Differentiable] float noisyAt(float x, uint* state, uint i) { return x * no_diff drawAt(state + i); }

[format("r32f")] RWTexture2D<float> texels;

[Differentiable] float noisyTexel(float x, uint i)
{
    texels[uint2(i, 0)] += 1;
    return x * no_diff texels[uint2(i, 0)];
}

[Differentiable] float counted(float x, RWStructuredBuffer<uint> log)
{
    uint place;
    InterlockedAdd(log[0], 1, place);
    log[place + 1] = 7;
    printf("call\n");
    return printAdjoint("x", x) * x;
}

[Differentiable] float ticketed(float x, RWStructuredBuffer<uint> next)
{
    uint ticket;
    InterlockedAdd(next[0], 1, ticket);
    return x * ticket;
}

[BackwardDerivative(addGradient)] float stored(RWStructuredBuffer<float> gradient) { return 3; }
void addGradient(RWStructuredBuffer<float> gradient, float d) { InterlockedAdd(gradient[0], d); }
[Differentiable] float byHand(float x, RWStructuredBuffer<float> gradient) { return x * stored(gradient); }

uniform float3 tint;

[Differentiable]
float gathered(float x, float k, DiffBuffer<float> w, StructuredBuffer<float> plain, Texture2D<float> image, float* p)
{
    return x * k * w[0] * plain[0] * no_diff image[uint2(0)] * *p * tint.x;
}

void descend(RWStructuredBuffer<float> w, uint i) { w[i] -= 1; }
void descendAt(float* w) { *w -= 1; }
void link(RWStructuredBuffer<float*> links, float* to) { links[0] = to; }
[Differentiable] float linked(float x, StructuredBuffer<float*> links) { return x * *links[0]; }

void put(RWStructuredBuffer<float> to, float value) { to[0] = value; }
void putInt(RWStructuredBuffer<int64_t> to, int64_t value) { to[0] = value; }
void ends(RWStructuredBuffer<float> head, RWStructuredBuffer<float> tail) { head[0] = 1; tail[1] = 0.5; }
void shift(StructuredBuffer<float> from, RWStructuredBuffer<float> to, uint i) { to[i + 1] = from[i]; }
uint64_t topBit(uint64_t x) { return x << 63; }

[Differentiable] void amplify(float gain, RWDiffBuffer<float> row, uint i) { row[i] = row[i] * gain; }
[Differentiable] void pull(DiffBuffer<float> x, RWDiffBuffer<float> v, uint i) { v[i] = v[i] - x[i] * x[i] / 8; }
[Differentiable] void move(RWDiffBuffer<float> x, DiffBuffer<float> v, uint i) { x[i] = x[i] + v[i] / 8; }

groupshared float tile[8];

[Differentiable] [shader("compute")] [numthreads(4, 1, 1)]
void flip(uint i : SV_DispatchThreadID, uint lane : SV_GroupIndex, DiffBuffer<float> x, RWDiffBuffer<float> y)
{
    tile[lane] = x[i] * x[i];
    GroupMemoryBarrierWithGroupSync();
    y[i] = tile[3 - lane];
}

[Differentiable] float opposite(float x, uint2 at)
{
    let size = uint2(WorkgroupSize().xy);
    let lane = at.y % size.y * size.x + at.x % size.x;
    tile[lane] = x * x;
    GroupMemoryBarrierWithGroupSync();
    return tile[size.x * size.y - 1 - lane];
}

[Differentiable] float expose(float pixel, float gain) { return pixel * gain; }
[Differentiable] float exposeBy(float pixel, DiffBuffer<float2> gains, int i) { return pixel * gains[i].y; }

[Differentiable] [shader("compute")] [numthreads(8, 8, 1)]
void exposeAll(uint2 id : SV_DispatchThreadID, DiffBuffer<float> gain, RWDiffBuffer<float> image)
{
    image[id.y * 1024 + id.x] = 0.1 * gain[0];
}

struct Material { float roughness; }
struct Coat : IDifferentiable { float depth; Material base; }

[Differentiable] float norm(float3 v, float k) { return dot(v, v) * k; }
float unmarked(float x, float k) { return x * k; }
bool isPositive(float x) { return x > 0; }
[Differentiable] float rough(Material m, float k) { return m.roughness * k; }
[Differentiable] float coated(DiffBuffer<Coat> coats) { return coats[0].depth; }
[Differentiable] float stopped(no_diff float x, float k) { return x * k; }
